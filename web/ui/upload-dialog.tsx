import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { decodeText } from '../../src/text/decode.ts';
import { FormDialog } from './dialog.tsx';
import { Input } from './form.tsx';
import { Loading, Problem } from './states.tsx';

/** The most that any server takes. A larger file would only exhaust the browser. */
const MOST_MEGABYTES = 256;

interface TextFile {
  readonly name: string;
  readonly text: string;
}

export interface UploadProps {
  onClose(): void;
  onSaved?(name: string): void;
}

interface UploadKind {
  readonly title: string;
  readonly hint: string;
  readonly nameHint: string;
  /** For a file whose name has no sign that a saved name takes. */
  readonly stem: string;
  /** It throws if the server cannot read the file. */
  preview(file: TextFile): Promise<ReactNode>;
  save(file: TextFile): Promise<{ name: string }>;
}

/** A saved name takes fewer signs than a file's, and keeps the ending. */
const nameFor = (file: File, stem: string) =>
  file.name
    .normalize('NFKD')
    .replace(/[^\w .-]+/g, '')
    .slice(-90)
    .replace(/^[\W_]+(?=.*\.)/, '')
    .replace(/^\./, `${stem}.`);

/** Has the server read a text file, shows what it found, and saves it under a name. */
export function UploadDialog({ kind, onClose, onSaved }: UploadProps & { kind: UploadKind }) {
  const reading = useMutation({
    async mutationFn(file: File) {
      if (file.size > MOST_MEGABYTES * 2 ** 20)
        throw new Error(`The file is over the limit of ${MOST_MEGABYTES} MB.`);
      if (/\.(xlsx?|ods|numbers)$/i.test(file.name))
        throw new Error('A spreadsheet cannot be read. For a prompt set, save it as "CSV UTF-8" first.');
      const text = decodeText(new Uint8Array(await file.arrayBuffer()), file.name);
      const body = { name: nameFor(file, kind.stem), text };
      return { body, preview: await kind.preview(body) };
    },
  });
  const [name, setName] = useState('');
  async function save() {
    if (!reading.data) throw new Error('Choose a file that can be read first.');
    const saved = await kind.save({ ...reading.data.body, name: name.trim() });
    onSaved?.(saved.name);
  }
  return (
    <FormDialog title={kind.title} verb="Upload" work={save} onClose={onClose}>
      <Input
        label="File"
        hint={kind.hint}
        type="file"
        required
        // So that a file that was mended is read again.
        onClick={({ currentTarget }) => {
          currentTarget.value = '';
          reading.reset();
        }}
        onChange={({ target: { files } }) =>
          files?.[0] && reading.mutate(files[0], { onSuccess: ({ body }) => setName(body.name) })
        }
      />
      <Problem error={reading.error} />
      {reading.isPending && <Loading />}
      {reading.data && (
        <>
          {reading.data.preview}
          <Input label="Name" hint={kind.nameHint} required value={name} onValue={setName} />
        </>
      )}
    </FormDialog>
  );
}
