// Reads the JSON Schemas of parameters and of read options.

/** Each property with its references followed. A list's items are described in `item`. */
export function propertiesOf(schema) {
  const resolved = ({ $ref, anyOf, ...own }) => {
    const inner = $ref
      ? schema.$defs[$ref.split("/").at(-1)]
      : anyOf?.find((option) => option.type !== "null");
    return inner ? { ...resolved(inner), ...own } : own;
  };
  return Object.entries(schema.properties).map(([name, property]) => {
    const found = resolved(property);
    const item = found.type === "array" ? resolved(found.items) : null;
    return { ...found, name, item, required: schema.required?.includes(name) ?? false };
  });
}

/** The property that takes what an analysis works on. */
export function mainInput(analysis) {
  return propertiesOf(analysis.parameters).find(
    (property) => property["x-accepts"] && property.required,
  );
}
