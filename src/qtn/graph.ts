/** Walks declarations that refer to each other, without recursion: a chain may be as long as a project. */

/**
 * Lists what the roots lead to, each node after those that it leads to.
 * @param onCycle Gets the path from a node back to itself, without the repeated end.
 */
export function postOrder<T>(
  roots: Iterable<T>,
  next: (node: T) => Iterable<T>,
  onCycle?: (path: () => T[]) => void,
  seen = new Set<T>(),
): T[] {
  const order: T[] = [];
  const path: T[] = [];
  const depths = new Map<T, number>();
  const pending = [roots[Symbol.iterator]()];
  while (pending.length > 0) {
    const { done, value } = pending.at(-1)!.next() as { done?: boolean; value: T };
    if (done) {
      pending.pop();
      if (path.length === 0) break;
      depths.delete(path.at(-1)!);
      order.push(path.pop()!);
    } else if (depths.has(value)) {
      onCycle?.(() => path.slice(depths.get(value)));
    } else if (!seen.has(value)) {
      seen.add(value);
      depths.set(value, path.push(value) - 1);
      pending.push(next(value)[Symbol.iterator]());
    }
  }
  return order;
}

/** Gives nodes the same leader exactly when each leads to the other. */
export function leadersOf<T>(nodes: readonly T[], next: (node: T) => Iterable<T>): Map<T, T> {
  const sources = new Map(nodes.map((node) => [node, [] as T[]]));
  for (const node of nodes) for (const target of next(node)) sources.get(target)!.push(node);
  const leaders = new Map<T, T>();
  const seen = new Set<T>();
  for (const leader of postOrder(nodes, next).reverse()) {
    for (const node of postOrder([leader], (member) => sources.get(member)!, undefined, seen))
      leaders.set(node, leader);
  }
  return leaders;
}
