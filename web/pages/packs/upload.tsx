import { count } from '../../../src/text/display.ts';
import { api } from '../../api/client.ts';
import { Notice } from '../../ui/states.tsx';
import { UploadDialog, type UploadProps } from '../../ui/upload-dialog.tsx';

export const UploadPack = (props: UploadProps) => (
  <UploadDialog
    {...props}
    kind={{
      title: 'Upload a pack',
      hint: 'One claim in YAML, with its name, description, remedy, goal, judge and probes.',
      nameHint: 'A config names the pack by this.',
      stem: 'pack',
      async preview(body) {
        const { claim, probes, needs } = await api('POST packs/preview', { body });
        return (
          <Notice tone="good">
            Found the claim {claim}, with {count(probes, 'probe')}.
            {needs.length > 0 && ` It needs ${needs.join(' and ')}.`}
          </Notice>
        );
      },
      save: (body) => api('POST packs', { body }),
    }}
  />
);
