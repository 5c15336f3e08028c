// Words and elements. What a user or author wrote only ever becomes a text node.

export const byId = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

// Writing the same words again would have a screen reader say them again.
export function say(id, words) {
  if (byId(id).textContent !== words) byId(id).textContent = words;
}

export const percent = (share) => `${(100 * share).toFixed(1)}%`;

export const counted = (n, thing) => `${n.toLocaleString("en")} ${thing}${n === 1 ? "" : "s"}`;

export const quoted = (cell) => `“${cell.length > 40 ? `${cell.slice(0, 40)}…` : cell}”`;

export function listed(words) {
  const first = words.slice(0, 8).map(quoted).join(", ");
  return words.length > 8 ? `${first} and ${words.length - 8} more` : first;
}
