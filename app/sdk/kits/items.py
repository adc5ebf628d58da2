"""Lists on a sheet, such as gear or weapons, whose entries a request names by id or by name."""

from app.engine.model.fields import Listed, pick_listed
from app.engine.model.references import ItemName, item_among
from app.engine.state.entities import Item

__all__ = ["Item", "ItemName", "Listed", "item_among", "pick_listed"]
