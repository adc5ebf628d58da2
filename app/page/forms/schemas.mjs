// Reads the JSON Schemas of a game's commands.

export const refersTo = (schema) => schema?.["x-refers-to"];
export const propertiesOf = (command) => command.request_schema.properties ?? {};
export const requiredOf = (command) => command.request_schema.required ?? [];
export const turnField = (command) => Object.keys(propertiesOf(command)).find((name) => refersTo(propertiesOf(command)[name]) === "turn");

/** A schema with its `$ref` followed. `definition` is the name that it referred to. */
export function resolved(schema, defs) {
  const definition = schema.$ref?.split("/").pop();
  return { ...defs?.[definition], definition, ...schema };
}

/** The same command with other fields, or other required ones. */
export const reshaped = (command, schema) => ({ ...command, request_schema: { ...command.request_schema, ...schema } });

/** Of a command that stands for any roll, the fields that this roll has, with its choices, and those named in `others`. */
export function sharedWith(roll, command, others) {
  const own = propertiesOf(roll);
  return Object.fromEntries(Object.entries(propertiesOf(command))
    .filter(([name]) => name in own || others.includes(name))
    .map(([name, property]) => [name, { ...property, "x-among": own[name]?.["x-among"] }]));
}
