// The names of catalogs, databases, tables, columns and functions, each list fetched once.
import { MySQL } from "@codemirror/lang-sql";
import type { Api, ShownRow } from "../api";

export interface Entry {
  name: string;
  /** Of a catalog or a column, its type. Of a table, "table" or "view". */
  type: string;
}

/** What the parts of a whole name are. */
export const LEVELS = ["catalog", "database", "table", "column"] as const;

/** Tarn reserves these, and MySQL does not. */
const ALSO_RESERVED = "anti asof full minus qualify semi tablesample";
const KEYWORDS = new Set(`${MySQL.spec.keywords} ${ALSO_RESERVED}`.split(" "));

export function quoted(name: string): string {
  return /^[a-z_]\w*$/i.test(name) && !KEYWORDS.has(name.toLowerCase())
    ? name
    : `\`${name.replaceAll("`", "``")}\``;
}

export class Names {
  private readonly lists = new Map<string, Promise<Entry[]>>();
  private functionList?: Promise<ShownRow[]>;

  constructor(private readonly api: Api) {}

  /** `path` has the first parts of a name, perhaps none. */
  within(path: string[]): Promise<Entry[]> {
    const key = JSON.stringify(path);
    let list = this.lists.get(key);
    if (list === undefined) {
      const parameters = Object.fromEntries(path.map((part, level) => [LEVELS[level], part]));
      list = this.api.get<Entry[]>("names", parameters);
      list.catch(() => this.lists.delete(key));
      this.lists.set(key, list);
    }
    return list;
  }

  /** The same for a name that is only guessed. The server is not asked unless it exists. */
  async withinGuess(path: string[]): Promise<Entry[]> {
    let entries = await this.within([]);
    for (const [level, part] of path.entries()) {
      if (level + 1 >= LEVELS.length || !entries.some((entry) => entry.name === part)) {
        return [];
      }
      entries = await this.within(path.slice(0, level + 1)).catch(() => []);
    }
    return entries;
  }

  functions(): Promise<ShownRow[]> {
    this.functionList ??= this.api.get<ShownRow[]>("functions").catch(() => []);
    return this.functionList;
  }
}
