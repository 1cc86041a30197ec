// Preloaded into servers whose API's host is built in. Their requests go to FAKE_API instead, and no name resolves.
import dns from "node:dns";

const send = globalThis.fetch;

globalThis.fetch = (target, options) => {
  const { pathname, search } = new URL(String(target));
  return send(process.env.FAKE_API + pathname + search, options);
};

Object.assign(dns, {
  /** @param {string} host */
  lookup(host) {
    throw new Error(`a server under test tried to reach ${host}`);
  },
});
