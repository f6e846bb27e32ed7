/** The inspector over HTTP: its page, the page's files and its requests. */
import { readFile } from 'node:fs/promises';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { isRecord } from '../checks.js';
import { badArgument, messageOf, ReplicationError, show } from '../errors.js';
import { refusalOfAsker, refusalOfVisitor } from './guard.js';
import type { Inspected } from './inspected.js';
import { requestsOf } from './requests.js';

const MOST_BODY_BYTES = 8 * 1024 * 1024;
/** The same folder from src and from dist. */
const BUILT = new URL('../../dist/inspector/page/', import.meta.url);
/** No other name ever becomes a path. */
const FILES = new Map([
  ['/page.js', 'text/javascript'],
  ['/page.css', 'text/css'],
  ['/icon.svg', 'image/svg+xml'],
]);
const HEADERS = {
  'cache-control': 'no-store',
  'content-security-policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; " +
    "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
};

/** Its links are relative, so that it works under whatever path a framework mounts it on. */
function pageAt(folder: string): string {
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Replicore inspector</title>
<link rel="icon" href="${folder}icon.svg">
<link rel="stylesheet" href="${folder}page.css">
<script type="module" src="${folder}page.js"></script>
<body></body>
</html>
`;
}

function answer(response: ServerResponse, status: number, type: string, body: string | Buffer): void {
  response.writeHead(status, { ...HEADERS, 'content-type': `${type}; charset=utf-8` }).end(body);
}

function refuse(response: ServerResponse, status: number, message: string): void {
  answer(response, status, 'text/plain', `${message}\n`);
}

async function bodyOf(request: IncomingMessage & { body?: unknown }): Promise<unknown> {
  // A framework's parser has been there first.
  if (request.readableEnded) return request.body;
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request as AsyncIterable<Buffer>)
    if ((size += chunk.length) <= MOST_BODY_BYTES) chunks.push(chunk);
  if (size > MOST_BODY_BYTES)
    throw new ReplicationError('LIMIT_EXCEEDED', `A request may have ${MOST_BODY_BYTES} bytes, but this has ${size}.`);
  try {
    return JSON.parse(Buffer.concat(chunks).toString());
  } catch (error) {
    throw badArgument(`The request is not JSON: ${messageOf(error)}`);
  }
}

export class Site {
  private readonly requests: ReadonlyMap<string, (args: never) => unknown>;

  /** @param path Where the page is, without a slash at the end. */
  constructor(
    readonly host: Inspected,
    private readonly path: string,
    private readonly token: string | undefined,
  ) {
    this.requests = new Map(Object.entries(requestsOf(host)));
  }

  /** @returns False if the path is not the inspector's. */
  handle(request: IncomingMessage, response: ServerResponse, path: string): boolean {
    if (path !== this.path && !path.startsWith(`${this.path}/`)) return false;
    this.respond(request, response, path.slice(this.path.length)).catch(() => response.destroy());
    return true;
  }

  private async respond(request: IncomingMessage, response: ServerResponse, rest: string): Promise<void> {
    const isRequest = rest.startsWith('/api/');
    const methods = isRequest ? ['POST'] : ['GET', 'HEAD'];
    const refusal = refusalOfVisitor(request, this.token);
    if (refusal) return refuse(response, ...refusal);
    if (!methods.includes(request.method!))
      return refuse(response.setHeader('allow', methods.join(', ')), 405, `Use ${methods[0]}.`);
    if (isRequest) return this.run(request, response, rest.slice('/api/'.length));
    if (rest === '' || rest === '/') return answer(response, 200, 'text/html', pageAt(rest ? '' : 'inspector/'));
    if (!FILES.has(rest)) return refuse(response, 404, 'The inspector has no such file.');
    const file = await readFile(new URL(`.${rest}`, BUILT)).catch(() => undefined);
    if (file) return answer(response, 200, FILES.get(rest)!, file);
    refuse(response, 500, "The inspector's page is missing. If the server is bundled, leave replicore out of that.");
  }

  private async run(request: IncomingMessage, response: ServerResponse, name: string): Promise<void> {
    const refusal = refusalOfAsker(request, this.token);
    if (refusal) return refuse(response, ...refusal);
    const handler = this.requests.get(name);
    if (!handler) return refuse(response, 404, `The inspector has no request ${show(name)}. Reload the page.`);
    let json: string;
    try {
      const args = await bodyOf(request);
      if (!isRecord(args)) throw badArgument(`${name} needs an object, but got ${show(args)}.`);
      json = JSON.stringify({ value: await handler(args as never) });
    } catch (error) {
      // Things end all the time while they are looked at. That is an answer, and no error for the browser's console.
      json = JSON.stringify({ error: messageOf(error) });
    }
    answer(response, 200, 'application/json', json);
  }
}
