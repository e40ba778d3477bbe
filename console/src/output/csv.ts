// A result as a file for a spreadsheet.
import type { ResultSet } from "../api";
import { isNumeric } from "../format";

/** An apostrophe keeps a spreadsheet from taking text for a formula. */
function field(value: string | null, isNumber: boolean): string {
  if (value === null || isNumber) {
    return value ?? "";
  }
  const text = /^[=+\-@\t\r]/.test(value) ? `'${value}` : value;
  return `"${text.replaceAll('"', '""')}"`;
}

export function downloadCsv({ id, columns, rows }: ResultSet) {
  const numeric = columns.map(({ type }) => isNumeric(type));
  const lines = [
    columns.map(({ name }) => field(name, false)),
    ...rows.map((row) => row.map((value, column) => field(value, numeric[column] === true))),
  ].map((fields) => `${fields.join(",")}\r\n`);
  const link = document.createElement("a");
  // Without the byte order mark, Excel would not read it as UTF-8.
  link.href = URL.createObjectURL(new Blob(["\uFEFF", ...lines], { type: "text/csv" }));
  link.download = `query-${id}.csv`;
  link.click();
  URL.revokeObjectURL(link.href);
}
