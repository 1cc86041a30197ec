// Keeps the page connected, and hands each status to its parts.

import { byId } from "./dom.js";
import { refreshCalls } from "./feed.js";
import { showHeader, showOffline, tickHeader } from "./header.js";
import { SignedOut, redeemLink, watch } from "./session.js";
import { showManifest, showRemembered } from "./side.js";
import { holdButtons } from "./steady.js";
import { showWaiting, tickWaiting } from "./waiting.js";

const retryMs = 1000;

let linkFault = "";
let live = false;

/** @param {Status} status */
function show(status) {
  if (!live) refreshCalls();
  live = true;
  setSignedIn(true);
  byId("log").textContent = status.log;
  showHeader(status);
  showManifest(status);
  showRemembered(status.remembered);
  showWaiting(status.waiting);
  tick();
}

function tick() {
  tickHeader();
  tickWaiting();
  holdButtons(live);
}

/** @param {boolean} signedIn */
function setSignedIn(signedIn) {
  byId("signed-out").hidden = signedIn;
  byId("status").hidden = /** @type {HTMLElement} */ (document.querySelector("main")).hidden = !signedIn;
}

async function useLink() {
  await redeemLink().catch(() => {
    linkFault = "That link has expired or was already used. If someone else may have used it, run wombat dashboard --reset.";
  });
}

async function stayConnected() {
  for (await useLink(); ; await new Promise((resolve) => setTimeout(resolve, retryMs))) {
    await watch(show).catch((error) => {
      if (!(error instanceof SignedOut)) return;
      setSignedIn(false);
      byId("signed-out-reason").textContent = error.message || linkFault;
    });
    // The waiting calls stay, with whatever was typed into them: another process may be about to take the port.
    live = false;
    showOffline();
    holdButtons(live);
    document.title = "Wombat";
  }
}

addEventListener("hashchange", useLink);
setInterval(tick, 100);
stayConnected();
