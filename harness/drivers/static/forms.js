// A plain form for any tool, made from its JSON schema.

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const typeOf = (schema) => [schema.type].flat().find((type) => type !== "null");

function field(schema, required) {
  const type = typeOf(schema);
  if (schema.enum) {
    const options = schema.enum.map((value) => new Option(value, JSON.stringify(value)));
    return element("select", {}, ...(required ? [] : [new Option("", "")]), ...options);
  }
  if (type === "boolean") return element("input", { type: "checkbox" });
  if (type === "integer") return element("input", { type: "number", required });
  if (type === "number") return element("input", { type: "number", step: "any", required });
  const placeholder = type === "string" ? "" : isListOfText(schema) ? "One to a line" : JSON.stringify(example(schema));
  return element("textarea", { rows: 2, placeholder });
}

const isListOfText = (schema) => typeOf(schema) === "array" && schema.items?.type === "string";

function example(schema) {
  if (schema.items) return [example(schema.items)];
  if (!schema.properties) return "…";
  return Object.fromEntries(Object.entries(schema.properties).map(([key, inner]) => [key, example(inner)]));
}

function valueOf(input, schema) {
  if (input.type === "checkbox") return input.checked;
  if (input.type === "number") return input.valueAsNumber;
  if (isListOfText(schema)) return input.value.split("\n").filter(Boolean);
  return typeOf(schema) === "string" && !schema.enum ? input.value : JSON.parse(input.value);
}

// `call` resolves to whether the call was taken, and `complain` shows what is wrong with a field.
export function toolForm({ name, description, parameters }, call, complain) {
  const fields = Object.entries(parameters.properties ?? {}).map(([key, schema]) => {
    const required = parameters.required?.includes(key) ?? false;
    return { key, schema, required, input: Object.assign(field(schema, required), { name: key }) };
  });
  const labels = fields.map(({ key, schema, input }) =>
    element("label", {}, element("span", {}, key, " ", element("span", { className: "faint" }, schema.description ?? "")), input));
  const title = name.replaceAll("_", " ");
  const form = element("form", { className: "card", ariaLabel: title },
    element("h2", {}, title), element("p", { className: "faint" }, description), ...labels, element("button", {}, "Send"));
  form.onsubmit = async (event) => {
    event.preventDefault();
    const given = {};
    for (const { key, schema, required, input } of fields) {
      try {
        if (required || input.value) given[key] = valueOf(input, schema);
      } catch {
        return complain(`${key} must be JSON.`);
      }
    }
    if (await call({ tool: name, arguments: given })) form.reset();
  };
  return form;
}
