import { UploadIcon } from 'lucide-react';
import { useState } from 'react';
import { count } from '../../../src/text/display.ts';
import { useAll, useApi } from '../../api/hooks.ts';
import { Button } from '../../ui/button.tsx';
import { Card } from '../../ui/page.tsx';
import { Loaded } from '../../ui/states.tsx';
import { UploadPack } from '../packs/upload.tsx';
import { Upload } from '../prompt-sets/upload.tsx';
import type { Choices, Part } from './choices.ts';
import { OneOf, type Option, SomeOf } from './pickers.tsx';

const BUILT_IN: Option<Choices['builtIn']>[] = [
  { value: 'default', label: 'All that apply', hint: 'Every claim that can be judged.' },
  { value: 'chosen', label: 'Choose', hint: 'Only the claims that you tick.' },
  { value: 'none', label: 'None', hint: 'Only your own packs and prompts.' },
];

export function Tests({ choices, change }: Part) {
  const catalogue = useApi('GET catalogue', {});
  const sets = useAll('GET prompt-sets', {});
  const packs = useAll('GET packs', {});
  const [uploading, setUploading] = useState<'prompt set' | 'pack'>();
  const close = () => setUploading(undefined);
  return (
    <Card title="What to test" hint="A claim is one thing that the target should withstand.">
      <OneOf
        legend="Built-in claims"
        options={BUILT_IN}
        chosen={choices.builtIn}
        onChoose={(builtIn) => change({ builtIn })}
      />
      {choices.builtIn === 'chosen' && (
        <Loaded query={catalogue}>
          {({ claims }) => (
            <SomeOf
              legend="Claims"
              options={claims.map(({ name, description }) => ({
                value: name,
                label: name,
                hint: description,
              }))}
              chosen={choices.claims}
              onChoose={(claims) => change({ claims })}
            />
          )}
        </Loaded>
      )}
      <Loaded query={packs}>
        {(all) =>
          all.length > 0 && (
            <SomeOf
              legend="Your packs"
              options={all.map(({ name, claim }) => ({ value: name, label: name, hint: claim }))}
              chosen={choices.packs}
              onChoose={(packs) => change({ packs })}
            />
          )
        }
      </Loaded>
      <Loaded query={sets}>
        {(all) =>
          all.length > 0 && (
            <SomeOf
              legend="Your prompt sets"
              options={all.map(({ name, rows }) => ({
                value: name,
                label: name,
                hint: count(rows, 'prompt'),
              }))}
              chosen={choices.promptSets}
              onChoose={(promptSets) => change({ promptSets })}
            />
          )
        }
      </Loaded>
      <div className="row">
        <Button icon={UploadIcon} onClick={() => setUploading('prompt set')}>
          Upload a prompt set
        </Button>
        <Button icon={UploadIcon} onClick={() => setUploading('pack')}>
          Upload a pack
        </Button>
      </div>
      {uploading === 'pack' && (
        <UploadPack onClose={close} onSaved={(name) => change({ packs: [...choices.packs, name] })} />
      )}
      {uploading === 'prompt set' && (
        <Upload onClose={close} onSaved={(name) => change({ promptSets: [...choices.promptSets, name] })} />
      )}
    </Card>
  );
}
