import { createContext } from "preact";
import { useContext, useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { type Api, messageOf } from "./api";

export const ApiContext = createContext<Api | null>(null);

export function useApi(): Api {
  const api = useContext(ApiContext);
  if (api === null) {
    throw new Error("Nobody has logged in");
  }
  return api;
}

export interface Remote<T> {
  /** After a failure it is the last that came. */
  data?: T;
  error?: string;
}

const POLL_MILLISECONDS = 1000;

/** Asks once for each `load`, and then again for as long as the answer `isLive`. */
export function useRemote<T>(load: () => Promise<T>, isLive?: (data: T) => boolean): Remote<T> {
  const [remote, setRemote] = useState<Remote<T>>({});
  useEffect(() => {
    let isWanted = true;
    const ask = async () => {
      let latest: T | undefined;
      do {
        if (latest !== undefined) {
          await new Promise((resume) => setTimeout(resume, POLL_MILLISECONDS));
        }
        if (isWanted && (latest === undefined || !document.hidden)) {
          const answer: Remote<T> = await load().then(
            (data) => ({ data }),
            (failure) => ({ data: latest, error: messageOf(failure) }),
          );
          latest = answer.data;
          if (isWanted) {
            setRemote(answer);
          }
        }
      } while (isWanted && latest !== undefined && isLive?.(latest));
    };
    setRemote({});
    void ask();
    return () => {
      isWanted = false;
    };
  }, [load, isLive]);
  return remote;
}

export const always = (): boolean => true;

/** State that outlasts a reload of this tab, until the user logs out. */
export function useTabState<T>(key: string, initial: T): [T, (value: T) => void] {
  const [value, setValue] = useState<T>(
    () => JSON.parse(sessionStorage.getItem(key) ?? "null") ?? initial,
  );
  const keep = (next: T) => {
    setValue(next);
    sessionStorage.setItem(key, JSON.stringify(next));
  };
  return [value, keep];
}

/** A ref for an element that is always rendered, and that element's inner size. */
export function useSize() {
  const ref = useRef<HTMLDivElement>(null);
  const [size, setSize] = useState({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => {
      if (entry && entry.contentRect.width > 0) {
        setSize({ width: entry.contentRect.width, height: entry.contentRect.height });
      }
    });
    if (ref.current) {
      observer.observe(ref.current);
    }
    return () => observer.disconnect();
  }, []);
  return [ref, size] as const;
}
