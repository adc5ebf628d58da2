"""An invite as a link to the table page, and as a QR code."""

from typing import Annotated

import segno
from pydantic import Field

from app.engine.model.fields import Doc

# Printable ASCII, as a browser gives an address, with no fragment and no user name.
_HOST, _REST = r"[A-Za-z0-9._:\[\]-]+", r'[/?][!"$-~]*'
PageAddress = Annotated[str, Field(max_length=300, pattern=rf"^https?://{_HOST}({_REST})?$")]


def link_to(page: str, code: str) -> Doc:
    """The code is in the fragment, which a browser sends to no server."""
    link = f"{page}#code={code}"
    return {"link": link, "qr": ["".join(map(str, row)) for row in segno.make_qr(link).matrix]}
