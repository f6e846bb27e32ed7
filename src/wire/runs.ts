/** A set of ids, kept as sorted ranges. */

export class Runs {
  /** Pairs of a first id and one past the last. */
  readonly bounds: number[] = [];

  /** The index of the first range that ends at or after `id`. */
  private find(id: number): number {
    let [low, high] = [0, this.bounds.length / 2];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.bounds[2 * middle + 1] < id) low = middle + 1;
      else high = middle;
    }
    return 2 * low;
  }

  /** Adds a range that shares no id with the set. */
  add(from: number, to: number): void {
    const { bounds } = this;
    const at = this.find(from);
    if (bounds[at + 1] === from) {
      if (bounds[at + 2] === to) bounds.splice(at + 1, 2);
      else bounds[at + 1] = to;
    } else if (bounds[at] === to) bounds[at] = from;
    else bounds.splice(at, 0, from, to);
  }

  /** Removes a range that lies inside the set. @returns False if it does not. */
  delete(from: number, to: number): boolean {
    const { bounds } = this;
    const at = this.find(to);
    if (!(bounds[at] <= from)) return false;
    const [first, end] = [bounds[at], bounds[at + 1]];
    bounds.splice(at, 2, ...(first < from ? [first, from] : []), ...(to < end ? [to, end] : []));
    return true;
  }

  forEach(visit: (from: number, to: number) => void): void {
    for (let i = 0; i < this.bounds.length; i += 2) visit(this.bounds[i], this.bounds[i + 1]);
  }
}
