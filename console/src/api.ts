// The server's HTTP API, as docs/http.md describes it.

export interface Column {
  name: string;
  type: string;
}

/** Every value comes as text, since a JavaScript number would lose digits. */
export type Row = (string | null)[];

export interface ResultSet {
  id: number;
  columns: Column[];
  rows: Row[];
  /** These are absent if the query failed on the way. */
  rowCount?: number;
  truncated?: boolean;
  microseconds?: number;
}

export interface Effect {
  id: number;
  affectedRows: number;
  warnings: string[];
  microseconds: number;
}

/** The current catalog and database. The latter may be empty. */
export interface Place {
  catalog: string;
  database: string;
}

interface Envelope {
  code: number;
  msg: string;
  errorCode?: number;
}

export interface ScriptReply extends Envelope, Partial<Place> {
  results?: (ResultSet | Effect)[];
}

export interface Counter {
  name: string;
  unit: "count" | "bytes" | "nanoseconds";
  value: number;
}

export interface Operator {
  depth: number;
  title: string;
  details: string[];
  estimatedRows: number;
  profile?: { rows: number; nanoseconds: number; counters: Counter[] };
}

export interface Plan {
  /** Each comes before its inputs. */
  operators: Operator[];
  /** Absent unless the plan ran to its end. */
  peakMemory?: number;
}

export interface Statement extends Place {
  id: number;
  user: string;
  host: string;
  text: string;
  state: string;
  startedAt: number;
  microseconds: number;
  rows: number;
  error?: string;
  errorCode?: number;
  progress?: { rows: number; table: string; share: number | null };
  plan?: Plan;
}

export interface Load {
  id: string;
  label: string;
  kind: string;
  database: string;
  table: string;
  user: string;
  state: string;
  startedAt: number;
  microseconds: number;
  rows: number;
  rejectedRows: number;
  bytes: number;
  error: string;
}

/** A row of a SHOW statement, by its labels. */
export type ShownRow = Partial<Record<string, string>>;

export interface Login {
  user: string;
  token: string;
}

export const MAX_ROWS = 10_000;

export function messageOf(failure: unknown): string {
  return failure instanceof Error ? failure.message : String(failure);
}

async function send(path: string, authorization: string, init: RequestInit): Promise<Response> {
  try {
    // Without credentials, a browser neither adds a login of its own nor prompts for one.
    return await fetch(path, { ...init, credentials: "omit", headers: { authorization } });
  } catch (failure) {
    throw init.signal?.aborted ? failure : new Error("The server cannot be reached");
  }
}

async function dataOf<T>(response: Response): Promise<T> {
  const reply: Envelope & { data: T } = await response.json();
  if (reply.code !== 0) {
    throw new Error(reply.msg);
  }
  return reply.data;
}

export async function logIn(user: string, password: string): Promise<Login> {
  const bytes = new TextEncoder().encode(`${user}:${password}`);
  const basic = `Basic ${btoa(String.fromCharCode(...bytes))}`;
  const response = await send("api/login", basic, { method: "POST" });
  return { user, token: (await dataOf<{ token: string }>(response)).token };
}

/** The requests of one login. */
export class Api {
  constructor(
    readonly login: Login,
    private readonly onLoginEnded: () => void,
  ) {}

  async get<T>(path: string, parameters: Record<string, string> = {}): Promise<T> {
    return dataOf(await this.request(path, parameters));
  }

  async post(path: string): Promise<void> {
    await dataOf(await this.request(path, {}, { method: "POST" }));
  }

  /** To abort closes the connection, and that cancels the statement. */
  async run(sql: string, place: Place, signal: AbortSignal): Promise<ScriptReply> {
    const parameters = { ...place, values: "text", limit: String(MAX_ROWS) };
    return (await this.request("query", parameters, { method: "POST", body: sql, signal })).json();
  }

  async rejectedRows(loadId: string): Promise<string> {
    const response = await this.request("_load_error_log", { file: loadId });
    return response.ok ? response.text() : dataOf(response);
  }

  private async request(path: string, parameters: Record<string, string>, init: RequestInit = {}) {
    const url = `api/${path}?${new URLSearchParams(parameters)}`;
    const response = await send(url, `Bearer ${this.login.token}`, init);
    if (response.status === 401) {
      this.onLoginEnded();
    }
    return response;
  }
}
