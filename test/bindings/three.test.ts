import { component, prefab, protocol, Replicated, simulation, t } from 'replicore';
import { Properties, Transform2D, Transform2DVertical, Transform3D, View } from 'replicore';
import { TestNet, type TestNetOptions } from 'replicore/testing';
import { bindScene, type SceneOptions } from 'replicore/three';
import { BoxGeometry, Group, Mesh, MeshBasicMaterial, type Object3D, Quaternion, Scene, Texture, Vector3 } from 'three';
import { describe, expect, test, vi } from 'vitest';

const Paint = component('Paint', { color: t.color() });
const Crate = prefab('Crate', { components: [Replicated, Transform3D, View, Paint, Properties] });
const Truck = prefab('Truck', {
  components: [Replicated, Transform3D],
  children: { wheel: { components: [Transform3D.with({ position: { x: 1 } }), View.with({ asset: 'wheel' })] } },
});
const Walker = prefab('Walker', { components: [Replicated, Transform2D, Transform2DVertical] });
const Pilot = prefab('Pilot', { components: [Replicated, Transform2D], ownerWrites: [Transform2D] });
const Bomb = prefab('Bomb', { components: [Replicated, Transform3D] });
const fuse = simulation(Bomb, { blow: t.button(), drop: t.button() }, (bomb, input, { isServer, world }) => {
  if (input.drop) world.spawn(Crate, crateAt(6));
  if (input.blow && !isServer) bomb.despawn();
});
const game = protocol({ name: 'yard', prefabs: [Crate, Truck, Walker, Pilot, Bomb], simulations: [fuse] });

function stage({ plane, link }: SceneOptions & TestNetOptions = {}) {
  const net = new TestNet(game, { link });
  const client = net.join();
  const errors: Error[] = [];
  client.onError((error) => errors.push(error));
  const root = new Scene();
  const scene = bindScene(client, root, { plane });
  const seen = ({ id }: { id: number }) => client.world.byId(id)!;
  const rest = () => net.step(30);
  return { net, client, errors, root, scene, seen, rest, world: net.server.world };
}

const at = (object: Object3D) => object.getWorldPosition(new Vector3());
const expectAt = (object: Object3D, x: number, y: number, z: number) =>
  expect(at(object).distanceTo(new Vector3(x, y, z))).toBeLessThan(0.01);
const quarterTurn = new Quaternion().setFromAxisAngle(new Vector3(0, 1, 0), Math.PI / 2);
const crateAt = (x: number, asset = '') => ({ with: { Transform3D: { position: { x } }, View: { asset } } });

function counted<T extends { addEventListener(type: 'dispose', listener: () => void): void }>(resource: T) {
  const result = Object.assign(resource, { disposals: 0 });
  resource.addEventListener('dispose', () => result.disposals++);
  return result;
}

describe('objects', () => {
  test('a model is in place in the update that makes it, follows what is drawn, and goes with its entity', () => {
    const { net, client, world, scene, root, seen, errors } = stage();
    scene.prefab(Crate, () => new Mesh());
    const crate = world.spawn(Crate, crateAt(3));
    const rows: number[][] = [];
    const stop = client.onUpdate(() => {
      rows.push([at(scene.modelOf(seen(crate))!).x, seen(crate).drawn(Transform3D)!.position.x]);
    });
    for (let i = 0; i < 20; i++) {
      net.step();
      crate.get(Transform3D).position.x += 0.25;
    }
    stop();
    expect(rows[0]).toEqual([3, 3]);
    expect(rows[19][0]).toBeGreaterThan(6);
    for (const [shown, drawn] of rows) expect(shown).toBe(drawn);
    expect(scene.entityOf(scene.modelOf(seen(crate))!)).toBe(seen(crate));
    expect(scene.entityOf(root)).toBeUndefined();
    crate.despawn();
    net.step();
    expect(root.children).toEqual([]);
    expect(errors).toEqual([]);
  });

  test("a View picks the model, before the prefab's, and a new asset replaces it", () => {
    const { net, world, scene, seen, root } = stage();
    const named = (name: string) => Object.assign(new Group(), { name });
    const crate = world.spawn(Crate);
    net.step();
    scene.prefab(Crate, () => named('plain'));
    scene.view('gold', () => named('gold'));
    const stopAny = scene.view((_, asset) => named(`any ${asset}`));
    const names = ['', 'gold', 'oak', 'ash'].map((asset) => {
      crate.get(View).asset = asset;
      net.step();
      return scene.objectOf(seen(crate)).children.map(({ name }) => name);
    });
    expect(names).toEqual([['plain'], ['gold'], ['any oak'], ['any ash']]);
    stopAny();
    net.step();
    expect(root.getObjectByName('plain')).toBe(scene.modelOf(seen(crate)));
  });

  test('a child is placed through an ancestor that has no model', () => {
    const { world, scene, seen, rest } = stage();
    scene.view('wheel', () => new Mesh());
    const truck = world.spawn(Truck, { with: { Transform3D: { position: { x: 5 }, rotation: quarterTurn } } });
    rest();
    expectAt(scene.modelOf(seen(truck).child('wheel')!)!, 5, 0, -1);
  });

  test('a new parent takes the same object, which never strays while it is handed over', () => {
    const { net, world, scene, seen, rest } = stage({ link: { latencyMs: 50 } });
    const make = vi.fn(() => new Mesh());
    scene.prefab(Crate, make);
    const truck = world.spawn(Truck, { with: { Transform3D: { position: { x: 3 }, rotation: quarterTurn } } });
    const crate = world.spawn(Crate, crateAt(2));
    rest();
    for (const parent of [truck, null]) {
      crate.setParent(parent, { keepWorld: true });
      for (let i = 0; i < 20; i++) {
        net.step();
        expectAt(scene.modelOf(seen(crate))!, 2, 0, 0);
      }
      expect(scene.entityOf(scene.objectOf(seen(crate)).parent!)).toBe(parent ? seen(parent) : undefined);
    }
    expect(make).toHaveBeenCalledOnce();
  });

  test.for([
    ['xz', [1, 0.5, 2], [1, 0.5, 5]],
    ['xy', [1, 2, 0.5], [1, 5, 0.5]],
  ] as const)('2D transforms lie in the plane %s, and turn as worldTransform does', ([plane, above, below]) => {
    const { world, scene, seen, rest } = stage({ plane });
    scene.prefab(Walker, () => new Mesh());
    const pose = { Transform2D: { position: { x: 1, y: 2 }, rotation: Math.PI / 2 } };
    const parent = world.spawn(Walker, { with: { ...pose, Transform2DVertical: { position: 0.5 } } });
    // A 3D transform between them has no say in where a 2D one is.
    const between = world.spawn(Crate, { parent, ...crateAt(9) });
    const child = world.spawn(Walker, { parent: between, with: { Transform2D: { position: { x: 3 } } } });
    rest();
    expect(child.worldTransform.position.y).toBeCloseTo(5);
    expectAt(scene.modelOf(seen(parent))!, ...(above as [number, number, number]));
    expectAt(scene.modelOf(seen(child))!, ...(below as [number, number, number]));
    expectAt(scene.objectOf(seen(between)), 9, 0, 0);
  });

  test("a config binds a model's properties", () => {
    const { world, scene, seen, rest, errors } = stage();
    const entries = [
      { path: 'lid', property: 'material.color', field: 'Paint.color' },
      { property: 'scale', type: 'vec3' as const },
    ];
    const lid = () => Object.assign(new Mesh(undefined, new MeshBasicMaterial()), { name: 'lid' });
    scene.prefab(Crate, () => new Group().add(lid()), { config: { entries } });
    const crate = world.spawn(Crate, { with: { Paint: { color: { r: 0, g: 1, b: 0 } } } });
    crate.get(Properties).values.set('scale', { type: 'vec3', value: { x: 2, y: 2, z: 3 } });
    rest();
    const model = scene.modelOf(seen(crate))!;
    expect((model.children[0] as ReturnType<typeof lid>).material.color.getHex()).toBe(0x00ff00);
    expect(model.scale).toEqual(new Vector3(2, 2, 3));
    expect(errors).toEqual([]);
  });

  test("an owner moves an owner-written transform by moving its group, and a client's own entity is shown", () => {
    const { net, client, world, scene, seen, rest, errors } = stage();
    scene.prefab(Pilot, () => new Mesh());
    const pilot = world.spawn(Pilot, {
      owner: net.connectionOf(client),
      with: { Transform2D: { position: { x: 4 } } },
    });
    const local = client.world.spawn(Pilot, { with: { Transform2D: { position: { y: 7 } } } });
    rest();
    scene.objectOf(seen(pilot)).position.z = 2;
    scene.objectOf(seen(pilot)).rotateY(-2);
    rest();
    expect(pilot.read(Transform2D)).toEqual({ position: { x: 4, y: 2 }, rotation: expect.closeTo(2, 2) });
    expectAt(scene.modelOf(local)!, 0, 0, 7);
    expect(errors).toEqual([]);
  });

  test('a predicted spawn keeps its model when the server confirms it', () => {
    const { net, client, world, scene, root, rest, errors } = stage({ link: { latencyMs: 75 } });
    const make = vi.fn(() => new Mesh());
    scene.prefab(Crate, make);
    let drop = false;
    client.input(fuse, () => ({ drop }));
    world.spawn(Bomb, { owner: net.connectionOf(client) });
    rest();
    for (let i = 0; i < 30; i++) {
      drop = i === 0;
      net.step();
      if (i === 1) expect(world.query(Paint)).toEqual([]);
      if (i > 0) expect(root.children.map(({ position, visible }) => [position.x, visible])).toEqual([[6, true]]);
    }
    expect(scene.entityOf(root.children[0])!.id).toBe(world.single(Paint).id);
    expect(make).toHaveBeenCalledOnce();
    expect(errors).toEqual([]);
  });

  test('a predicted despawn hides the object, and its refusal shows the same one again', () => {
    const { net, client, world, scene, seen, rest, errors } = stage({ link: { latencyMs: 75 } });
    const make = vi.fn(() => new Mesh());
    scene.prefab(Bomb, make);
    let blow = false;
    client.input(fuse, () => ({ blow }));
    const bomb = world.spawn(Bomb, { owner: net.connectionOf(client) });
    rest();
    const [proxy, group] = [seen(bomb), scene.objectOf(seen(bomb))];
    const shown: boolean[] = [];
    for (let i = 0; i < 30; i++) {
      blow = i === 0;
      net.step();
      expect(group.visible).toBe(proxy.alive);
      if (shown.at(-1) !== group.visible) shown.push(group.visible);
    }
    expect(shown.slice(-2)).toEqual([false, true]);
    expect(make).toHaveBeenCalledOnce();
    expect(errors).toEqual([]);
  });
});

describe('loading', () => {
  test('a model that loads is added by the next update, and one that comes too late is disposed of', async () => {
    const { net, world, scene, seen, root } = stage();
    const loads: Record<string, (model: Object3D) => void> = {};
    scene.view((_, asset) => new Promise<Object3D>((resolve) => (loads[asset] = resolve)));
    const [kept, gone] = [world.spawn(Crate, crateAt(1, 'old')), world.spawn(Crate, crateAt(2, 'gone'))];
    net.step();
    kept.get(View).asset = 'new';
    gone.despawn();
    net.step();
    const meshes = ['new', 'old', 'gone'].map((asset) => {
      const mesh = new Mesh(counted(new BoxGeometry()));
      loads[asset](mesh);
      return mesh;
    });
    await Promise.resolve();
    expect(meshes[0].parent).toBeNull();
    net.step();
    expect(root.children.flatMap(({ children }) => children)).toEqual([meshes[0]]);
    expect(scene.modelOf(seen(kept))).toBe(meshes[0]);
    expect(meshes.map(({ geometry }) => geometry.disposals)).toEqual([0, 1, 1]);
  });

  test('a maker that fails is reported once, by name, and the rest is shown', async () => {
    const { net, world, scene, seen, errors } = stage();
    const one = new Mesh();
    const makers: Record<string, () => unknown> = {
      throws: () => JSON.parse('{'),
      rejects: () => Promise.reject(new Error('404')),
      gltf: () => ({ scene: new Group() }),
      first: () => one,
      second: () => one,
      none: () => null,
    };
    scene.view((_, asset) => makers[asset]());
    scene.view('unfit', () => new Mesh(), { config: { entries: [{ property: 'visble', type: 'bool' }] } });
    const crates = [...Object.keys(makers), 'unfit'].map((asset) => world.spawn(Crate, crateAt(0, asset)));
    net.step(3);
    await Promise.resolve();
    net.step(3);
    expect(errors.map(({ message }) => message)).toEqual(
      [/model of Crate.*JSON/, /Return its scene/, /Return a clone/, /Did you mean "visible"/, /404/].map((words) =>
        expect.stringMatching(words),
      ),
    );
    expect(scene.modelOf(seen(crates[3]))).toBe(one);
  });
});

describe('resources', () => {
  function shared() {
    const setting = stage();
    const [geometry, map] = [counted(new BoxGeometry()), counted(new Texture())];
    const materials: { disposals: number }[] = [];
    setting.scene.prefab(Crate, () => {
      const material = counted(new MeshBasicMaterial({ map }));
      materials.push(material);
      return new Group().add(new Mesh(geometry, material), new Mesh(geometry, [material, material]));
    });
    const crates = [setting.world.spawn(Crate), setting.world.spawn(Crate)];
    setting.net.step();
    const disposals = () => [geometry, map, ...materials].map((resource) => resource.disposals);
    return { ...setting, geometry, map, crates, disposals };
  }

  test('what instances share is disposed of once, with the last of them', () => {
    const { net, world, crates, disposals } = shared();
    crates[0].despawn();
    net.step();
    expect(disposals()).toEqual([0, 0, 1, 0]);
    crates[1].despawn();
    const successor = world.spawn(Crate);
    net.step();
    expect(disposals()).toEqual([0, 0, 1, 1, 0]);
    successor.despawn();
    net.step(3);
    expect(disposals()).toEqual([1, 1, 1, 1, 1]);
  });

  test('clones of one loaded model that all come too late dispose of it once', async () => {
    const { net, world, scene } = stage();
    const geometry = counted(new BoxGeometry());
    const loads: (() => void)[] = [];
    scene.prefab(Crate, () => new Promise<Object3D>((resolve) => loads.push(() => resolve(new Mesh(geometry)))));
    const crates = [0, 1, 2].map(() => world.spawn(Crate));
    net.step();
    for (const crate of crates) crate.despawn();
    net.step();
    for (const load of loads) {
      load();
      await Promise.resolve();
      net.step();
    }
    expect(geometry.disposals).toBe(1);
    const shown = world.spawn(Crate);
    net.step();
    loads[3]();
    await Promise.resolve();
    net.step();
    shown.despawn();
    net.step();
    expect(geometry.disposals).toBe(2);
  });

  test('dispose empties the scene, spares what is kept, and ends the binding', () => {
    const { net, world, scene, root, map, disposals } = shared();
    scene.keep(map);
    scene.dispose();
    scene.dispose();
    world.spawn(Crate);
    net.step();
    expect(root.children).toEqual([]);
    expect(disposals()).toEqual([1, 0, 1, 1]);
    expect(() => scene.view(() => null)).toThrow('was disposed of');
  });
});

test('wrong arguments are refused', () => {
  const { client, scene, root, world } = stage();
  scene.prefab(Crate, () => null);
  const cases: [() => unknown, RegExp][] = [
    [() => bindScene(client.world as never, root), /needs a client/],
    [() => bindScene(client, undefined as never), /needs a Scene/],
    [() => bindScene(client, root, { plane: 'yz' as never }), /"xz" or "xy"/],
    [() => scene.prefab(Paint as never, () => null), /needs a prefab/],
    [() => scene.prefab(Crate, () => null), /already/],
    [() => scene.view('a', new Mesh() as never), /needs a function/],
    [() => scene.view('a', () => null, { config: { entries: [{ property: '__proto__' }] } }), /reserves/],
    [() => scene.objectOf(world.spawn(Crate)), /another world/],
    [() => scene.keep({} as never), /geometries/],
  ];
  for (const [work, message] of cases) expect(work).toThrow(message);
});
