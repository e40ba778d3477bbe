// The frame around the pages: the login, the navigation and the theme.
import { render } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { Api, type Login } from "./api";
import { Workbench } from "./editor/workbench";
import { ApiContext, useApi, useTabState } from "./hooks";
import { Icon } from "./icons";
import { Loads } from "./pages/loads";
import { LoginPage } from "./pages/login";
import { Nodes } from "./pages/nodes";
import { Queries } from "./pages/queries";
import { QueryPage } from "./pages/query";
import { IconButton } from "./parts";

const PAGES = [
  { name: "editor", title: "Editor", icon: "code" },
  { name: "queries", title: "Queries", icon: "clock" },
  { name: "loads", title: "Loads", icon: "upload" },
  { name: "nodes", title: "Nodes", icon: "server" },
] as const;

function setTheme(theme: string) {
  document.documentElement.dataset.theme = theme;
}

function switchTheme() {
  const theme = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
  localStorage.setItem("theme", theme);
  setTheme(theme);
}

/** The parts of an address such as #queries/12. Alt with a digit goes to that page. */
function useAddress(): string[] {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const listening = new AbortController();
    const onKey = (event: KeyboardEvent) => {
      const page = PAGES.find((_, index) => event.key === String(index + 1));
      if (page && event.altKey && !event.ctrlKey) {
        event.preventDefault();
        location.hash = page.name;
      }
    };
    addEventListener("hashchange", () => setHash(location.hash), listening);
    addEventListener("keydown", onKey, listening);
    setHash(location.hash);
    return () => listening.abort();
  }, []);
  return hash.slice(1).split("/");
}

function Frame() {
  const api = useApi();
  const [name, id] = useAddress();
  const page = PAGES.find((candidate) => candidate.name === name)?.name ?? "editor";
  const logOut = () =>
    api.post("logout").finally(() => {
      sessionStorage.clear();
      location.reload();
    });
  return (
    <div class="frame">
      <header class="top">
        <a class="brand" href="#editor">
          <img src="console/icon.svg" alt="" />
          Tarn
        </a>
        <nav>
          {PAGES.map((link, index) => (
            <a
              key={link.name}
              href={`#${link.name}`}
              title={`Alt+${index + 1}`}
              aria-current={link.name === page ? "page" : undefined}
            >
              <Icon name={link.icon} />
              {link.title}
            </a>
          ))}
        </nav>
        <span class="user">{api.login.user}</span>
        <IconButton icon="theme" label="Switch between light and dark" onClick={switchTheme} />
        <IconButton icon="leave" label="Log out" onClick={logOut} />
      </header>
      {/* It stays, so that its query goes on while the user looks elsewhere. */}
      <Workbench isShown={page === "editor"} />
      {page === "queries" && (id ? <QueryPage id={Number(id)} /> : <Queries />)}
      {page === "loads" && <Loads />}
      {page === "nodes" && <Nodes />}
    </div>
  );
}

function Console() {
  const [login, setLogin] = useTabState<Login | null>("login", null);
  const [endedToken, setEndedToken] = useState<string>();
  const api = useMemo(() => login && new Api(login, () => setEndedToken(login.token)), [login]);
  const begin = (next: Login) => {
    // One user's SQL is not left for the next.
    if (next.user !== login?.user) {
      sessionStorage.clear();
    }
    setLogin(next);
  };
  if (api === null || api.login.token === endedToken) {
    return <LoginPage endedFor={login?.user} onLogin={begin} />;
  }
  return (
    <ApiContext.Provider value={api}>
      <Frame />
    </ApiContext.Provider>
  );
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)").matches;
setTheme(localStorage.getItem("theme") ?? (prefersDark ? "dark" : "light"));
render(<Console />, document.body.appendChild(document.createElement("div")));
