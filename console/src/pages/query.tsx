// One statement of the history, with its plan.
import type { Statement } from "../api";
import { count, duration, moment } from "../format";
import { PlanOf, useStatement } from "../output/plan";
import { Badge, Facts, Failure, Loaded } from "../parts";
import { CancelButton } from "./queries";

function Summary({ statement }: { statement: Statement }) {
  const { id, state, user, host, catalog, database, error } = statement;
  return (
    <>
      <header class="page-head">
        <h1>
          <a href="#queries">Queries</a> / {id} <Badge state={state} />
        </h1>
        {state === "running" && <CancelButton id={id} />}
      </header>
      <Facts
        facts={[
          ["User", `${user}@${host}`],
          ["Database", database ? `${catalog}.${database}` : catalog],
          ["Started", moment(statement.startedAt)],
          ["Time", duration(statement.microseconds)],
          ["Rows", count(statement.rows)],
        ]}
      />
      {statement.text && <pre class="card">{statement.text}</pre>}
      {error !== undefined && <Failure message={error} code={statement.errorCode} />}
      <section class="card query-plan">
        <PlanOf statement={statement} />
      </section>
    </>
  );
}

export function QueryPage({ id }: { id: number }) {
  return (
    <main class="page query">
      <Loaded remote={useStatement(id)}>{(statement) => <Summary statement={statement} />}</Loaded>
    </main>
  );
}
