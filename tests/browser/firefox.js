// The Firefox on the PATH, headless and offline. Playwright drives only its own build of Firefox,
// so this speaks Marionette, in which a message is its length, a colon and JSON.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { eventually } from "./sandbox.js";

const FIND_FIREFOX = "command -v firefox-esr || command -v firefox || true";

const PREFERENCES = `
  user_pref("marionette.port", 0);
  user_pref("network.dns.disabled", true);`;

/** Its path, or "". */
export const FIREFOX = execFileSync("sh", ["-c", FIND_FIREFOX], { encoding: "utf8" }).trim();

async function* messagesOf(socket) {
  let unread = Buffer.alloc(0);
  for await (const chunk of socket) {
    unread = Buffer.concat([unread, chunk]);
    const start = unread.indexOf(":") + 1;
    const end = start + parseInt(unread.toString("latin1", 0, start), 10);
    if (start > 0 && end <= unread.length) {
      yield JSON.parse(unread.toString("utf8", start, end));
      unread = unread.subarray(end);
    }
  }
}

/** Returns a function that sends one command. Firefox keeps to `folder`, and ends with the test. */
export async function startFirefox(test, folder) {
  const portFile = join(folder, "MarionetteActivePort");
  writeFileSync(join(folder, "user.js"), PREFERENCES);
  const firefox = spawn(FIREFOX, ["--headless", "--offline", "--marionette", "--profile", folder],
    { stdio: "ignore", env: { ...process.env, HOME: folder } });
  const ended = once(firefox, "exit");
  test.after(() => firefox.kill() && ended);

  const port = await eventually("Firefox", () => existsSync(portFile) && +readFileSync(portFile));
  const socket = connect(port, "127.0.0.1");
  const messages = messagesOf(socket);
  await messages.next(); // its greeting
  async function send(command, parameters = {}) {
    const message = JSON.stringify([0, 1, command, parameters]);
    socket.write(`${Buffer.byteLength(message)}:${message}`);
    const [, , error, result] = (await messages.next()).value;
    if (error) {
      throw new Error(`${command}: ${error.message}`);
    }
    return result?.value;
  }
  await send("WebDriver:NewSession");
  return send;
}
