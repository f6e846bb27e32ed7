/** Edits the tables of a Markdown page. */

const keyOf = (table: string) =>
  table
    .split('|', 3)
    .map((cell) => cell.trim())
    .join();

/** Replaces the table that starts with the same two titles. @returns Undefined if the page has none. */
export function replaceTable(page: string, table: string): string | undefined {
  const old = [...page.matchAll(/^\|.*(?:\r?\n\|.*)+/gm)].find(([text]) => keyOf(text) === keyOf(table));
  return old && page.slice(0, old.index) + table + page.slice(old.index + old[0].length);
}
