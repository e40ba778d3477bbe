import { useCallback, useState } from "preact/hooks";
import type { Load } from "../api";
import { bytes, count, duration, moment } from "../format";
import { always, useApi, useRemote } from "../hooks";
import { Badge, Empty, Loaded, PageHead } from "../parts";

const COLUMNS = ["State", "Load", "Table", "User", "Started"];
const NUMBER_COLUMNS = ["Time", "Size", "Rows", "Rejected"];

function RejectedRows({ id }: { id: string }) {
  const api = useApi();
  const remote = useRemote(useCallback(() => api.rejectedRows(id), [api, id]));
  return (
    <tr>
      <td class="rejected" colSpan={COLUMNS.length + NUMBER_COLUMNS.length}>
        <Loaded remote={remote}>{(text) => <pre>{text}</pre>}</Loaded>
      </td>
    </tr>
  );
}

function LoadRow({ load }: { load: Load }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <tr>
        <td>
          <Badge state={load.state} />
        </td>
        <td class="wide">
          <span class="sql">{load.label || "(no label)"}</span>
          <small title={load.error}>{load.error || load.kind}</small>
        </td>
        <td>{`${load.database}.${load.table}`}</td>
        <td>{load.user}</td>
        <td class="quiet">{moment(load.startedAt)}</td>
        <td class="number">{duration(load.microseconds)}</td>
        <td class="number">{bytes(load.bytes)}</td>
        <td class="number">{count(load.rows)}</td>
        <td class="number">
          {load.rejectedRows === 0 ? (
            0
          ) : (
            <button
              type="button"
              class="button small"
              title="Show the rejected rows"
              aria-expanded={isOpen}
              onClick={() => setOpen(!isOpen)}
            >
              {count(load.rejectedRows)}
            </button>
          )}
        </td>
      </tr>
      {isOpen && <RejectedRows id={load.id} />}
    </>
  );
}

function LoadTable({ loads }: { loads: Load[] }) {
  if (loads.length === 0) {
    return (
      <Empty icon="upload" title="No loads yet">
        Send a file to a table:
        <pre class="card">{`curl -u root: -T orders.csv ${location.origin}/api/shop/orders/_stream_load`}</pre>
      </Empty>
    );
  }
  return (
    <table class="listing">
      <thead>
        <tr>
          {[...COLUMNS, ...NUMBER_COLUMNS].map((label) => (
            <th key={label} class={NUMBER_COLUMNS.includes(label) ? "number" : undefined}>
              {label}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {loads.map((load) => (
          <LoadRow key={load.id} load={load} />
        ))}
      </tbody>
    </table>
  );
}

export function Loads() {
  const api = useApi();
  const load = useCallback(() => api.get<Load[]>("loads"), [api]);
  return (
    <main class="page">
      <PageHead title="Loads" note="Stream Load, LOAD LABEL and LOAD DATA on this node." />
      <Loaded remote={useRemote(load, always)}>{(loads) => <LoadTable loads={loads} />}</Loaded>
    </main>
  );
}
