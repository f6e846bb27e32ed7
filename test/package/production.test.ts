/** The copy in dist/production throws what dist throws, in fewer words, and only a page's production build gets it. */
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';

const root = new URL('../../', import.meta.url);
const read = (path: string) => readFileSync(new URL(path, root), 'utf8');

function run(conditions: string[], script: string) {
  const args = [...conditions.map((name) => `--conditions=${name}`), '--input-type=module', '--eval', script];
  const env = { ...process.env, NODE_ENV: 'production' };
  return JSON.parse(execFileSync(process.execPath, args, { cwd: fileURLToPath(root), env, encoding: 'utf8' }));
}

const MISTAKES = `
  import { component, prefab, protocol, Replicated, ReplicationError, room, t } from 'replicore';
  import { TestNet } from 'replicore/testing';
  const Health = component('Health', { hp: t.int({ min: 0, max: 100 }), tags: t.list(t.string(), { max: 1 }) });
  const Orc = prefab('Orc', { components: [Replicated, Health] });
  const net = new TestNet(room(protocol({ name: 'cave', prefabs: [Orc] }), {}, () => {}));
  const [orc, dead] = [net.server.world.spawn(Orc), net.server.world.spawn(Orc)];
  dead.despawn();
  const client = net.join();
  net.settle();
  const mistakes = {
    range: () => (orc.get(Health).hp = 150),
    type: () => (orc.get(Health).hp = 'full'),
    limit: () => orc.get(Health).tags.push('a', 'b'),
    authority: () => (client.world.single(Health).get(Health).hp = 1),
    dead: () => dead.get(Health),
    argument: () => orc.get(7),
    option: () => component('Mana', { mp: t.int({ min: 5, max: 1 }) }),
    twice: () => prefab('Elf', { components: [Health, Health] }),
    path: () => prefab('Imp', { components: [Replicated, component('Pet', { of: t.ref() }).with({ of: 'boss' })] }),
    own: () => { throw new ReplicationError('JIP_ERROR', 'Later…'); },
    session: () => { client.close(); throw client.closeReason; },
  };
  const outcome = (make) => { try { make(); } catch ({ code, message }) { return { code, message }; } };
  console.log(JSON.stringify(Object.fromEntries(Object.entries(mistakes).map(([name, make]) => [name, outcome(make)]))));`;

test('errors keep their codes and names, and in Node their whole text', () => {
  const [full, short] = [run(['production'], MISTAKES), run(['browser', 'production'], MISTAKES)];
  expect(full.range.message).toMatch(/but got 150\. Keep it in range/);
  expect(JSON.stringify(full)).not.toContain('⋯');
  const codesOf = (errors: object) => Object.entries(errors).map(([name, { code }]) => [name, code]);
  expect(codesOf(short)).toEqual(codesOf(full));
  const more = '(A development build says more.)';
  expect(Object.fromEntries(Object.keys(full).map((name) => [name, short[name].message]))).toEqual({
    range: 'Health.hp must be from 0 to 100, but got 150.',
    type: 'Health.hp must be a number, but got "full".',
    limit: 'Health.tags holds at most 1 elements, but got 2.',
    authority: `NOT_AUTHORITY: Health.hp ⋯ ${more}`,
    dead: `DEAD_HANDLE: ⋯ Orc ⋯ ${more}`,
    argument: `BAD_ARGUMENT: entity.get ⋯ 7. ${more}`,
    option: `BAD_DEFINITION: Mana.mp ⋯ 5 ⋯ 1. ${more}`,
    twice: `BAD_DEFINITION: The prefab Elf ⋯ Health ⋯ ${more}`,
    path: expect.stringMatching(/^BAD_DEFINITION: The prefab Imp.*Pet\.of.*"boss"/),
    own: 'Later…',
    session: full.session.message,
  });
});

test('a page gets all its entry points from one copy', () => {
  const names = Object.keys(JSON.parse(read('package.json')).exports)
    .filter((name) => !['./node', './cluster', './package.json'].includes(name))
    .map((name) => name.replace('.', 'replicore'));
  const script = `console.log(JSON.stringify(${JSON.stringify(names)}.map((name) => import.meta.resolve(name))))`;
  const full = run(['browser', 'development'], script);
  const short = full.map((url: string) => url.replace(`${root}dist/`, `${root}dist/production/`));
  expect(run(['browser', 'production'], script)).toEqual(short);
});

test('every module keeps its lines', () => {
  const paths = readdirSync(new URL('dist/production', root), { recursive: true, encoding: 'utf8' });
  const modules = paths.filter((path) => path.endsWith('.js'));
  const linesIn = (folder: string) => modules.map((path) => [path, read(`${folder}/${path}`).split('\n').length]);
  expect(modules).toContain('errors.js');
  expect(linesIn('dist/production')).toEqual(linesIn('dist'));
});
