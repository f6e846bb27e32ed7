import { StrictMode, useState } from 'react';
import { createRoot } from 'react-dom/client';
import type { Client } from 'replicore';
import { useStatus } from 'replicore/react';
import { Lobby } from './lobby.js';
import { sitDownAgain } from './session.js';
import { TableView } from './table.js';

function App({ resumed }: { resumed?: Client }) {
  const [client, setClient] = useState(resumed);
  const status = useStatus(client);
  if (!client || status === 'closed') return <Lobby onSeated={setClient} notice={client?.closeReason?.message} />;

  const leave = () => {
    client.close();
    setClient(undefined);
  };
  return <TableView client={client} onLeave={leave} />;
}

// Outside React, whose strict mode runs an effect twice: a token works only once.
const resumed = await sitDownAgain();

createRoot(document.getElementById('root')!).render(
  <StrictMode>
    <App resumed={resumed} />
  </StrictMode>,
);
