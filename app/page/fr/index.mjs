// The page's words in French, keyed by their English. They were written by a language model, and want a native reader.
import forms from "./forms.mjs";
import manage from "./manage.mjs";
import play from "./play.mjs";
import sheet from "./sheet.mjs";

export default { ...forms, ...manage, ...play, ...sheet };
