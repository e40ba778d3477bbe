import { useState } from "preact/hooks";
import { type Login, logIn, messageOf } from "../api";
import { Failure } from "../parts";

/** `endedFor` is the user whose login has just ended, if there is one. */
export function LoginPage(props: { endedFor?: string; onLogin: (login: Login) => void }) {
  const [user, setUser] = useState(props.endedFor ?? "root");
  const [password, setPassword] = useState("");
  const [error, setError] = useState<string>();
  const submit = (event: Event) => {
    event.preventDefault();
    logIn(user, password).then(props.onLogin, (failure) => setError(messageOf(failure)));
  };
  return (
    <main class="login">
      <form class="card" onSubmit={submit}>
        <img src="console/icon.svg" alt="" />
        <h1>Log in to Tarn</h1>
        <p>{props.endedFor === undefined ? location.host : "Your login has ended."}</p>
        <label>
          User
          <input
            required
            autocomplete="username"
            value={user}
            onInput={(event) => setUser(event.currentTarget.value)}
          />
        </label>
        <label>
          Password
          <input
            type="password"
            autocomplete="current-password"
            value={password}
            onInput={(event) => setPassword(event.currentTarget.value)}
          />
        </label>
        {error !== undefined && <Failure message={error} />}
        <button type="submit" class="button primary">
          Log in
        </button>
      </form>
      <a href="console/licenses.txt">Licences</a>
    </main>
  );
}
