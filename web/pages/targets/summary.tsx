import { Link } from 'wouter';
import { inert } from '../../../src/text/display.ts';
import { useAll } from '../../api/hooks.ts';
import { Card } from '../../ui/page.tsx';
import { Output } from '../adapters/trial.tsx';
import { ChannelStatus, LOCAL_CHANNEL } from '../channels/status.tsx';
import { kindOf, placeOf, type Settings, type Target, useKinds } from './kinds.ts';
import { type Override, Overrides } from './overrides.tsx';

export function TargetChannel({ settings: { channel: name = LOCAL_CHANNEL } }: { settings: Settings }) {
  const channel = useAll('GET channels', {}, { every: 5000 }).data?.find(
    (it) => it.name === name || it.id === name,
  );
  return (
    <span className="row">
      {channel?.name ?? inert(String(name))}
      {channel && <ChannelStatus channel={channel} />}
    </span>
  );
}

export function Summary({ target: { settings, secretNames } }: { target: Target }) {
  const kind = kindOf(useKinds().data, settings);
  const isAdapter = kind.type === 'adapter';
  const place = inert(placeOf(kind, settings));
  const vars: Settings = Object.assign({}, settings.vars);
  const secrets: Settings = Object.assign({}, settings.secrets);
  function overrideOf({ name, isSecret }: Override) {
    if (!Object.hasOwn(isSecret ? secrets : vars, name)) return <span className="hint">Same</span>;
    return isSecret ? 'Its own' : inert(String(vars[name]));
  }
  return (
    <Card title="Connection">
      <dl className="facts">
        <dt>{kind.label}</dt>
        <dd>
          {isAdapter && place ? <Link to={`/adapters/${encodeURIComponent(place)}`}>{place}</Link> : place}
        </dd>
        <dt>Channel</dt>
        <dd>
          <TargetChannel settings={settings} />
        </dd>
        {typeof settings.reply === 'string' && (
          <>
            <dt>Reply path</dt>
            <dd>{inert(settings.reply)}</dd>
          </>
        )}
        {!isAdapter && (
          <>
            <dt>Secrets</dt>
            <dd>{inert(secretNames.join(', ')) || 'None'}</dd>
          </>
        )}
      </dl>
      {isAdapter && (
        <Overrides adapter={String(settings.adapter)} vars={vars} secrets={secrets} cell={overrideOf} />
      )}
      <details className="fold">
        <summary>All settings</summary>
        <Output title="As they are saved" text={JSON.stringify(settings, null, 2)} />
      </details>
    </Card>
  );
}
