import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { build, type Rollup } from 'vite';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { until } from '../hosts/loopback.js';
import { COMMAND, compile, gen, install, launch } from './project.js';

const project = realpathSync(mkdtempSync(join(tmpdir(), 'replicore-user-')));
let files: string[];
let complaints: string;
let generated: string;

beforeAll(async () => {
  files = await install(project);
  writeFileSync(
    join(project, 'cart.qtn'),
    'component Cart { ComponentPrototypeRef<Cart> Model; } signal Bumped(Cart* cart);',
  );
  const extension =
    "export default extend('Cart', { materialize: (cart, { prototype }) => (cart.Model = prototype) });";
  writeFileSync(join(project, 'Cart.extension.ts'), `import { extend } from './types.js';\n${extension}`);
  generated = await gen(project, '.');
  complaints = await compile(project);
}, 180_000);
afterAll(() => rmSync(project, { recursive: true, force: true }));

async function startServer() {
  const server = launch(project, 'server.js', '0');
  await until(() => server.output.stdout.endsWith('\n') || server.child.exitCode !== null);
  expect(server.output.stderr).toBe('');
  return { ...server, port: server.output.stdout.trim() };
}

test('the tarball holds the build, the manual, the template and the Godot addon, and nothing else', () => {
  expect(files).toEqual(expect.arrayContaining(['dist/index.js', 'dist/index.d.ts', 'README.md', 'LICENSE']));
  expect(files).toEqual(
    expect.arrayContaining(
      ['plugin.cfg', 'entity.gd', 'entity.gd.uid'].map((name) => `godot/addons/replicore/${name}`),
    ),
  );
  expect(
    files.filter((path) => !/^(dist\/|docs\/|godot\/addons\/|template\/|README.md|LICENSE|package.json)/.test(path)),
  ).toEqual([]);
});

test("a game compiles strictly against it, the library's own declarations included", () => {
  expect(complaints).toBe('');
});

test('a client opens a door by RPC, and each process exits by itself once it has closed', async () => {
  const server = await startServer();
  const leaver = await launch(project, 'client.js', server.port).ended;
  expect(leaver).toEqual({ code: 0, stdout: 'player true\nopen false\nDISCONNECTION\n', stderr: '' });
  const stayer = launch(project, 'client.js', server.port, 'stay');
  await until(() => stayer.output.stdout.includes('open '));
  server.child.stdin.end();
  expect(await server.ended).toMatchObject({ code: 0, stderr: '' });
  expect(await stayer.ended).toEqual({ code: 0, stdout: expect.stringMatching(/SHUTDOWN\n$/), stderr: '' });
});

test('a second server on the same port prints one line', async () => {
  const { port } = await startServer();
  const stderr = `Port ${port} on 127.0.0.1 is in use. Stop the program that has it, or choose another port.\n`;
  expect(await launch(project, 'server.js', port).ended).toEqual({ code: 1, stdout: '', stderr });
});

test('a program that handles uncaught errors itself still gets that one', async () => {
  const { port } = await startServer();
  const handler = `data:text/javascript,process.on('uncaughtException', (error) => console.log(error.code))`;
  const second = await launch(project, '--import', handler, 'server.js', port).ended;
  expect(second).toMatchObject({ stdout: 'LISTEN_FAILED\n', stderr: '' });
});

test('its command compiles .qtn to code that loads', async () => {
  expect(generated).toContain('1 component');
  expect(await launch(project, 'index.js').ended).toEqual({ code: 0, stdout: '', stderr: '' });
});

test('replicore/assets loads a folder', async () => {
  const stdout = 'true\nfalse\nThe file is empty.\n';
  expect(await launch(project, 'assets.js').ended).toEqual({ code: 0, stdout, stderr: '' });
});

test('its command checks files against generated TypeScript, even in a CommonJS package', async () => {
  mkdirSync(join(project, 'old'));
  const sources = {
    'package.json': '{ "type": "commonjs" }',
    'door.qtn': 'component Door { bool open; }',
    'game.ts': "import { Door, DoorFields } from './index.js';\nexport const all = [Door, DoorFields];",
  };
  for (const [name, text] of Object.entries(sources)) writeFileSync(join(project, 'old', name), text);
  await gen(project, 'old');
  const stdout = 'Checked 1 component, 0 named prototypes, 1 prefab and 1 map: no problems.\n';
  const checking = launch(project, COMMAND, 'check', 'old/game.ts', 'old/index.ts', 'yard');
  expect(await checking.ended).toEqual({ code: 0, stdout, stderr: '' });
}, 120_000);

test('TestNet runs from it', async () => {
  expect(await launch(project, 'check.js').ended).toEqual({ code: 0, stdout: 'true\n', stderr: '' });
});

test('a page bundles with no Node module and none of the server', async () => {
  const { output } = (await build({
    root: project,
    configFile: false,
    logLevel: 'silent',
    build: { write: false, rollupOptions: { input: join(project, 'page.ts') } },
  })) as Rollup.RollupOutput;
  const [{ code, modules, imports }] = output;
  const bundled = Object.keys(modules).filter((id) => modules[id].renderedLength > 0);
  expect(bundled.filter((id) => id.endsWith('replicore/dist/browser/connect.js'))).toHaveLength(1);
  const foreign = Object.keys(modules).filter((id) => /node:|browser-external|\/ws\/|\/dist\/node\//.test(id));
  expect([...foreign, ...imports, ...bundled.filter((id) => /\/dist\/(server|storage)\//.test(id))]).toEqual([]);
  console.log(`A page's bundle: ${Buffer.byteLength(code)} bytes, ${gzipSync(code).length} gzipped`);
});
