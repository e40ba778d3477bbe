import { useCallback } from "preact/hooks";
import type { ShownRow } from "../api";
import { always, useApi, useRemote } from "../hooks";
import { Icon } from "../icons";
import { Badge, Facts, Loaded, PageHead } from "../parts";

/** What each label of SHOW FRONTENDS and SHOW BACKENDS is called here. */
const FACTS = {
  QueryPort: "MySQL port",
  HttpPort: "HTTP port",
  ArrowFlightSqlPort: "Flight port",
  HeartbeatPort: "Cluster port",
  CpuCores: "Workers",
  Memory: "Memory limit",
  RunningQueries: "Running queries",
  Version: "Version",
  LastStartTime: "Started",
  ErrMsg: "Error",
};

function NodeCard({ node }: { node: ShownRow }) {
  const facts = Object.entries(FACTS).filter(([label]) => node[label]);
  return (
    <article class="card node">
      <h3>
        <Icon name="server" />
        {node.Host}
        {node.CurrentConnected === "Yes" && <small>this node</small>}
        <Badge state={node.Status ?? ""} />
      </h3>
      <Facts facts={facts.map(([label, title]) => [title, node[label]])} />
    </article>
  );
}

function NodeGroup({ title, nodes }: { title: string; nodes: ShownRow[] }) {
  return (
    <section>
      <h2>
        {title} <span class="quiet">{nodes.length}</span>
      </h2>
      <div class="nodes">
        {nodes.map((node) => (
          <NodeCard key={node.Name ?? node.BackendId} node={node} />
        ))}
      </div>
    </section>
  );
}

export function Nodes() {
  const api = useApi();
  const load = useCallback(
    () => api.get<{ frontends: ShownRow[]; backends: ShownRow[] }>("nodes"),
    [api],
  );
  return (
    <main class="page">
      <PageHead title="Nodes" note="Frontends take clients and plan queries. Backends run them." />
      <Loaded remote={useRemote(load, always)}>
        {({ frontends, backends }) => (
          <>
            <NodeGroup title="Frontends" nodes={frontends} />
            <NodeGroup title="Backends" nodes={backends} />
          </>
        )}
      </Loaded>
    </main>
  );
}
