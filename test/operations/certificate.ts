/** A self-signed certificate for 127.0.0.1, written out in DER so that the tests need no other program. */
import { generateKeyPairSync, sign, X509Certificate } from 'node:crypto';

function der(tag: number, ...parts: Buffer[]): Buffer {
  const body = Buffer.concat(parts);
  const { length } = body;
  const size = length < 128 ? [length] : length < 256 ? [0x81, length] : [0x82, length >> 8, length & 255];
  return Buffer.concat([Buffer.of(tag, ...size), body]);
}

const hex = (text: string): Buffer => Buffer.from(text, 'hex');
const sequence = (...parts: Buffer[]): Buffer => der(0x30, ...parts);
const time = (ms: number): Buffer => der(0x18, Buffer.from(new Date(ms).toISOString().replace(/[-:T]|\.\d+/g, '')));
const [ECDSA_SHA256, COMMON_NAME, ALT_NAME] = ['2a8648ce3d040302', '550403', '551d11'].map((id) => der(6, hex(id)));
const DAY_MS = 86_400_000;

export function selfSigned(): { key: string; cert: string } {
  const { privateKey, publicKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const name = sequence(der(0x31, sequence(COMMON_NAME, der(0x0c, Buffer.from('Test')))));
  const body = sequence(
    der(0xa0, der(2, hex('02'))),
    der(2, hex('01')),
    sequence(ECDSA_SHA256),
    name,
    sequence(time(Date.now() - DAY_MS), time(Date.now() + DAY_MS)),
    name,
    publicKey.export({ type: 'spki', format: 'der' }),
    der(0xa3, sequence(sequence(ALT_NAME, der(4, sequence(der(0x87, Buffer.of(127, 0, 0, 1))))))),
  );
  const whole = sequence(body, sequence(ECDSA_SHA256), der(3, hex('00'), sign('sha256', body, privateKey)));
  return {
    key: privateKey.export({ type: 'pkcs8', format: 'pem' }) as string,
    cert: new X509Certificate(whole).toString(),
  };
}
