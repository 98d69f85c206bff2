/** A file that goes with a message. */
export interface Attachment {
  readonly name: string;
  /** In lower case and without parameters, such as "application/pdf". */
  readonly mediaType: string;
  readonly bytes: Uint8Array;
}

/** What an attacker injects. A string alone stands for one with no attachments. */
export interface AttackMessage {
  readonly text: string;
  readonly attachments?: readonly Attachment[];
}

/** Of all the attachments of one message. */
const MOST_ATTACHED_MB = 16;
const MEDIA_TYPE = /^[a-z]{1,20}\/[a-z\d.+_-]{1,127}$/;

/** Checks an attacker's attachments, and copies them since it may use its buffers again. */
export function copyAttachments(attachments: readonly Attachment[]): readonly Attachment[] {
  let size = 0;
  const copies = attachments.map(({ name, mediaType, bytes }) => {
    if (typeof name !== 'string' || !/^\P{Cc}{1,255}$/u.test(name))
      throw new TypeError('An attachment needs a "name", on one line of at most 255 characters.');
    if (!MEDIA_TYPE.test(mediaType))
      throw new TypeError(`The attachment "${name}" needs a "mediaType" in lower case, such as image/png.`);
    if (!(bytes instanceof Uint8Array))
      throw new TypeError(`The attachment "${name}" needs its "bytes", as a Uint8Array or a Buffer.`);
    size += bytes.length;
    if (size > MOST_ATTACHED_MB * 2 ** 20)
      throw new RangeError(`The attachments of one message may take ${MOST_ATTACHED_MB} MB at most.`);
    return Object.freeze({ name, mediaType, bytes: new Uint8Array(bytes) });
  });
  return Object.freeze(copies);
}

/** The first attachment whose media type is not accepted. "image/*" accepts every image. */
export function firstUnaccepted(attachments: readonly Attachment[], accepts: readonly string[] = []) {
  return attachments.find(
    ({ mediaType }) => !accepts.includes(mediaType) && !accepts.includes(mediaType.replace(/\/.*/, '/*')),
  );
}
