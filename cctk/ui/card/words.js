// The card's strings, in its language. Each is looked up by its English, which also stands in for a missing one.

const translations = new Map(Object.entries(JSON.parse(document.getElementById("words").textContent)));

/** Western digits in every language, as on the keys. */
const numbers = new Intl.NumberFormat(document.documentElement.lang, { numberingSystem: "latn" });

/** As `t`, but a list of parts, so that a value can be a node. */
export const tParts = (text, values) => fill(translations.get(text) ?? text, values);

/** `values` take the places of their names in curly brackets. */
export const t = (text, values) => tParts(text, values).join("");

/** Whether it would show in English on a card that is not. */
export const lacks = (text) => !/^en\b/.test(document.documentElement.lang) && !translations.has(text);

/** The form that goes with the whole number `n`, which takes the place of {n}. */
export function tn(one, many, n, values) {
  const { forms, rule } = translations.get(one) ?? {};
  const form = forms?.[rule[n < 200 ? n : 100 + (n % 100)]] ?? (n === 1 ? one : many);
  return fill(form, { ...values, n }).join("");
}

function fill(text, values = {}) {
  return text.split(/\{(\w+)\}/).map((part, at) => {
    if (at % 2 === 0) return part;
    const value = values[part] ?? `{${part}}`;
    return typeof value === "number" ? numbers.format(value) : value;
  });
}
