// A game's words for its commands, fields and values, as the server gives them in the reader's language.

const inWords = (id) => String(id).replaceAll("_", " ").replace(/^./, (first) => first.toUpperCase());

/** An `owner` is a command's name, or the name of a definition in its schema. */
export function labelsOf({ labels = {} }) {
  const first = (...keys) => keys.map((key) => labels[key]).find(Boolean);
  return {
    /** `kind` is `command`, `outcome`, `status`, `purpose`, `resource` or `entry`. */
    term: (kind, id) => first(`${kind}.${id}`) ?? inWords(id),
    /** A key of a sheet's map: the game's own, or else one that somebody typed. */
    key: (key) => first(`key.${key}`) ?? key,
    field: (owner, name) => first(`field.${owner}.${name}`, `field.${name}`) ?? inWords(name),
    hint: (owner, name) => first(`hint.${owner}.${name}`, `hint.${name}`),
    value: (definition, value, owner, name) =>
      first(`value.${owner}.${name}.${value}`, `value.${definition}.${value}`) ?? inWords(value),
  };
}
