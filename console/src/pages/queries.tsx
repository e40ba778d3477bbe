// The statements that are running, and the latest that have ended.
import { useCallback, useState } from "preact/hooks";
import { messageOf, type Statement } from "../api";
import { compact, count, duration, moment } from "../format";
import { always, useApi, useRemote } from "../hooks";
import { Icon } from "../icons";
import { Badge, Choice, Empty, Loaded, PageHead } from "../parts";

const FILTERS = {
  All: () => true,
  Running: (statement: Statement) => statement.state === "running",
  Failed: (statement: Statement) => statement.error !== undefined,
};
type Filter = keyof typeof FILTERS;

export function CancelButton({ id }: { id: number }) {
  const api = useApi();
  const [label, setLabel] = useState("Cancel");
  const cancel = () => {
    setLabel("Cancelling");
    api.post(`statements/${id}/cancel`).catch((failure) => setLabel(messageOf(failure)));
  };
  return (
    <button type="button" class="button small" onClick={cancel}>
      <Icon name="stop" />
      {label}
    </button>
  );
}

function Progress({ progress }: Pick<Statement, "progress">) {
  if (progress === undefined || progress.rows === 0) {
    return null;
  }
  const { rows, table, share } = progress;
  const part = share === null ? "" : `, ${Math.floor(share * 100)}% of ${table}`;
  return <small>{`${compact(rows)} rows read${part}`}</small>;
}

function StatementRow({ statement }: { statement: Statement }) {
  return (
    <tr>
      <td>
        <Badge state={statement.state} />
      </td>
      <td class="wide">
        <a class="sql" href={`#queries/${statement.id}`}>
          {statement.text || "(a request without SQL)"}
        </a>
        {statement.error !== undefined && <small>{statement.error}</small>}
        <Progress progress={statement.progress} />
      </td>
      <td>{statement.user}</td>
      <td class="quiet">{moment(statement.startedAt)}</td>
      <td class="number">{duration(statement.microseconds)}</td>
      <td class="number">
        {statement.state === "running" ? <CancelButton id={statement.id} /> : count(statement.rows)}
      </td>
    </tr>
  );
}

function StatementTable({ statements }: { statements: Statement[] }) {
  if (statements.length === 0) {
    return (
      <Empty icon="clock" title="No queries to show">
        Statements from every client appear here as they run.
      </Empty>
    );
  }
  return (
    <table class="listing">
      <thead>
        <tr>
          <th>State</th>
          <th>Statement</th>
          <th>User</th>
          <th>Started</th>
          <th class="number">Time</th>
          <th class="number">Rows</th>
        </tr>
      </thead>
      <tbody>
        {statements.map((statement) => (
          <StatementRow key={statement.id} statement={statement} />
        ))}
      </tbody>
    </table>
  );
}

export function Queries() {
  const api = useApi();
  const load = useCallback(() => api.get<Statement[]>("statements"), [api]);
  const remote = useRemote(load, always);
  const [filter, setFilter] = useState<Filter>("All");
  const [search, setSearch] = useState("");
  const isShown = (statement: Statement) =>
    FILTERS[filter](statement) &&
    `${statement.user} ${statement.text}`.toLowerCase().includes(search.toLowerCase());
  return (
    <main class="page">
      <PageHead title="Queries" note="What this node is running, and what it ran last.">
        <input
          type="search"
          placeholder="Filter by text or user"
          value={search}
          onInput={(event) => setSearch(event.currentTarget.value)}
        />
        <Choice options={Object.keys(FILTERS) as Filter[]} chosen={filter} onChoose={setFilter} />
      </PageHead>
      <Loaded remote={remote}>
        {(statements) => <StatementTable statements={statements.filter(isShown)} />}
      </Loaded>
    </main>
  );
}
