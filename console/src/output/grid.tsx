// A result as a table, of which only the rows in sight are drawn.
import { useMemo, useState } from "preact/hooks";
import type { ResultSet } from "../api";
import { isNumeric } from "../format";
import { useSize } from "../hooks";
import { IconButton } from "../parts";

const ROW_PIXELS = 28;
const SPARE_ROWS = 10;
/** Characters of a cell, and of the one column of a result such as EXPLAIN's. */
const MAX_CELL = 60;
const MAX_LONE_CELL = 400;

function widthsOf({ columns, rows }: ResultSet): number[] {
  const most = columns.length === 1 ? MAX_LONE_CELL : MAX_CELL;
  return columns.map(({ name, type }, column) => {
    const lengths = rows.map((row) => (row[column] ?? "NULL").length);
    return Math.min(Math.max(name.length, type.length, ...lengths), most);
  });
}

function Cell(props: { value: string | null; isNumber: boolean; onOpen: () => void }) {
  const kind = props.isNumber ? "number" : "";
  return (
    <td class={props.value === null ? `${kind} null` : kind} onDblClick={props.onOpen}>
      {props.value?.slice(0, MAX_LONE_CELL + 1) ?? "NULL"}
    </td>
  );
}

export function Grid({ result }: { result: ResultSet }) {
  const { columns, rows } = result;
  const [frame, { height }] = useSize();
  const [scrolled, setScrolled] = useState(0);
  const [opened, setOpened] = useState<string | null>(null);
  const widths = useMemo(() => widthsOf(result), [result]);
  const numeric = columns.map(({ type }) => isNumeric(type));
  const first = Math.max(Math.floor(scrolled / ROW_PIXELS) - SPARE_ROWS, 0);
  const shown = rows.slice(first, first + Math.ceil(height / ROW_PIXELS) + 2 * SPARE_ROWS);
  const spacer = (count: number) => <tr style={{ height: `${count * ROW_PIXELS}px` }} />;
  return (
    <>
      <div
        class="grid"
        ref={frame}
        onScroll={(event) => setScrolled(event.currentTarget.scrollTop)}
      >
        <table>
          <thead>
            <tr>
              <th class="ordinal" />
              {columns.map(({ name, type }, column) => (
                <th
                  key={column}
                  class={numeric[column] ? "number" : ""}
                  style={{ minWidth: `${widths[column]}ch`, maxWidth: `${widths[column]}ch` }}
                  title={name}
                >
                  {name}
                  <small>{type}</small>
                </th>
              ))}
              <th class="rest" />
            </tr>
          </thead>
          <tbody>
            {spacer(first)}
            {shown.map((row, offset) => (
              <tr key={first + offset} style={{ height: `${ROW_PIXELS}px` }}>
                <th class="ordinal">{first + offset + 1}</th>
                {row.map((value, column) => (
                  <Cell
                    key={column}
                    value={value}
                    isNumber={numeric[column] === true}
                    onOpen={() => setOpened(value)}
                  />
                ))}
                <th class="rest" />
              </tr>
            ))}
            {spacer(rows.length - first - shown.length)}
          </tbody>
        </table>
        {rows.length === 0 && <p class="no-rows">No rows</p>}
      </div>
      {opened !== null && (
        <footer class="opened-value">
          <pre>{opened}</pre>
          <IconButton icon="close" label="Close the value" onClick={() => setOpened(null)} />
        </footer>
      )}
    </>
  );
}
