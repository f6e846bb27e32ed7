/** The frame of each part of a view, and what stands in for its contents. */
import type { ComponentChildren } from 'preact';

interface PanelProps {
  readonly title: string;
  readonly actions?: ComponentChildren;
  /** Without padding, for a table or a list. */
  readonly flush?: boolean;
  readonly class?: string;
  readonly children?: ComponentChildren;
}

export function Panel({ title, actions, flush, class: extra = '', children }: PanelProps) {
  return (
    <section class={`panel ${extra}`} aria-label={title}>
      <div class="head">
        <h2>{title}</h2>
        {actions}
      </div>
      <div class={flush ? 'body flush' : 'body'}>{children}</div>
    </section>
  );
}

export function Empty({ children }: { children: ComponentChildren }) {
  return <div class="empty">{children}</div>;
}

export function Problem({ error }: { error: unknown }) {
  return error ? (
    <p role="alert" class="problem">
      {error instanceof Error ? error.message : String(error)}
    </p>
  ) : null;
}

/** Names and values in two columns. One without a value is left out. */
export function Facts({ of }: { of: Readonly<Record<string, ComponentChildren>> }) {
  const facts = Object.entries(of).filter(([, value]) => value || value === 0);
  return (
    <dl class="facts">
      {facts.flatMap(([name, value]) => [<dt key={name}>{name}</dt>, <dd key={`${name}:`}>{value}</dd>])}
    </dl>
  );
}
