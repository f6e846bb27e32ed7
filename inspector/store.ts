/** A value that several components follow. */
import { useLayoutEffect, useState } from 'preact/hooks';

export class Store<T> {
  private readonly listeners = new Set<(value: T) => void>();

  constructor(public value: T) {}

  set(value: T): void {
    if (value === this.value) return;
    this.value = value;
    for (const listener of this.listeners) listener(value);
  }

  /** A hook. */
  use(): T {
    const [, show] = useState(this.value);
    useLayoutEffect(() => {
      this.listeners.add(show);
      show(this.value);
      return () => void this.listeners.delete(show);
    }, []);
    return this.value;
  }
}
