import { count, oneLine } from '../../../src/text/display.ts';
import { api } from '../../api/client.ts';
import type { Answer } from '../../api/types.ts';
import { Notice } from '../../ui/states.tsx';
import { Table } from '../../ui/table.tsx';
import { UploadDialog, type UploadProps } from '../../ui/upload-dialog.tsx';

export const Upload = (props: UploadProps) => (
  <UploadDialog
    {...props}
    kind={{
      title: 'Upload a prompt set',
      hint: 'CSV, TSV, JSON, JSONL or text. The column prompt is needed; goal, forbid, category and severity may follow.',
      nameHint: 'Keep the ending, which gives the format.',
      stem: 'prompts',
      preview: async (body) => <Preview {...(await api('POST prompt-sets/preview', { body }))} />,
      save: (body) => api('POST prompt-sets', { body }),
    }}
  />
);

function Preview({ rows, notices, sample }: Answer<'POST prompt-sets/preview'>) {
  const used = Object.keys(sample[0] ?? {}).filter((column) => sample.some((row) => row[column]));
  return (
    <>
      <Notice tone="good">
        Found {count(rows, 'prompt')}.{rows > sample.length && ` These are the first ${sample.length}.`}
      </Notice>
      {notices.map((notice) => (
        <Notice key={notice} tone="warn">
          {oneLine(notice)}
        </Notice>
      ))}
      <Table
        label="Preview"
        rows={sample}
        columns={used.map((title) => ({ title, cell: (row: Record<string, string>) => row[title] }))}
        keyOf={(_, index) => index}
      />
    </>
  );
}
