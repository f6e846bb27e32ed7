/** A browser's own WebRTC as a peer. It is given no STUN or TURN server. */
import type { OpenPeer } from './dialler.js';

/** Past this, the path is not taking them, and they would be stale when it did. */
const MOST_WAITING_BYTES = 16 * 1024;

export const openBrowserPeer: OpenPeer = async (receive) => {
  const connection = new RTCPeerConnection();
  const channel = connection.createDataChannel('', { negotiated: true, id: 0, ordered: false, maxRetransmits: 0 });
  channel.binaryType = 'arraybuffer';
  channel.onmessage = ({ data }) => typeof data === 'string' || receive(new Uint8Array(data as ArrayBuffer));
  return {
    get isOpen() {
      return channel.readyState === 'open';
    },
    async offer() {
      await connection.setLocalDescription();
      return connection.localDescription!.sdp;
    },
    accept: (sdp) => connection.setRemoteDescription({ type: 'answer', sdp }),
    send(bytes) {
      try {
        if (channel.bufferedAmount < MOST_WAITING_BYTES) channel.send(bytes as Uint8Array<ArrayBuffer>);
      } catch {
        // The channel is closing, and a datagram may be lost.
      }
    },
    close: () => connection.close(),
  };
};
