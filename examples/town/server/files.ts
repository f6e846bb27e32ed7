/** Serves the built page from memory. A request never becomes a path on disk, so nothing else can be fetched. */
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import type { RequestListener } from 'node:http';
import { extname, join } from 'node:path';

const TYPES: Readonly<Record<string, string>> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.json': 'application/json',
  '.css': 'text/css; charset=utf-8',
};

function* filesIn(folder: string, prefix: string): Generator<[path: string, body: Buffer]> {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    if (entry.isDirectory()) yield* filesIn(join(folder, entry.name), `${prefix}${entry.name}/`);
    else if (entry.isFile()) yield [prefix + entry.name, readFileSync(join(folder, entry.name))];
  }
}

/** @param ports Those of a cluster's servers, which the page asks for. */
export function serveFiles(folder: string, ports: readonly number[] = []): RequestListener {
  if (!existsSync(join(folder, 'index.html'))) throw new Error(`${folder} has no built page. Run npm start.`);
  const files = new Map(filesIn(folder, '/')).set('/ports.json', Buffer.from(JSON.stringify(ports)));

  return ({ method, url = '/' }, response) => {
    if (method !== 'GET' && method !== 'HEAD') return response.writeHead(405, { allow: 'GET, HEAD' }).end();
    const path = url.split('?')[0].replace(/^\/$/, '/index.html');
    const body = files.get(path);
    if (!body) return response.writeHead(404, { 'content-type': 'text/plain' }).end('Not found.\n');
    response.writeHead(200, {
      'content-type': TYPES[extname(path)] ?? 'application/octet-stream',
      'content-length': body.length,
      'cache-control': 'no-cache',
      'x-content-type-options': 'nosniff',
    });
    return response.end(body);
  };
}
