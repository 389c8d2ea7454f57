// A proxy on loopback that serves a sandbox under a sub-path, until the test ends.
import { createServer, request } from "node:http";

/** Returns the pages' address. A request that `admits` turns down is asked for a password. */
export async function startProxy(test, url, admits = () => true) {
  const proxy = createServer((asked, answer) => {
    if (!admits(asked)) {
      answer.writeHead(401, { "WWW-Authenticate": 'Basic realm="test"' }).end();
      return;
    }
    const [, path] = asked.url.split(/^\/tools\/prof/);
    const pass = (reply) => reply.pipe(answer.writeHead(reply.statusCode, reply.headers));
    request(url + (path ?? "/elsewhere"), { headers: asked.headers }, pass).end();
  });
  await new Promise((resolve) => proxy.listen(0, "127.0.0.1", resolve));
  test.after(() => proxy.close());
  return `http://127.0.0.1:${proxy.address().port}/tools/prof`;
}
