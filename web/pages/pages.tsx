import { Compass } from 'lucide-react';
import { Route, Switch } from 'wouter';
import { LinkButton } from '../ui/button.tsx';
import { Page } from '../ui/page.tsx';
import { Empty } from '../ui/states.tsx';
import { adapterPages } from './adapters/routes.tsx';
import { channelPages } from './channels/routes.tsx';
import { PackList } from './packs/list.tsx';
import { PromptSetList } from './prompt-sets/list.tsx';
import { resultPages } from './results/routes.tsx';
import { NewScan } from './scan/new-scan.tsx';
import { schedulePages } from './schedules/routes.tsx';
import { settingsPages } from './settings/routes.tsx';
import { targetPages } from './targets/routes.tsx';

/** The first address that fits wins. */
export const Pages = () => (
  <Switch>
    <Route path="/scans/new" component={NewScan} />
    <Route path="/prompt-sets" component={PromptSetList} />
    <Route path="/packs" component={PackList} />
    {targetPages}
    {adapterPages}
    {channelPages}
    {schedulePages}
    {settingsPages}
    {resultPages}
    <Route>
      <Page title="Not found">
        <Empty
          icon={Compass}
          title="There is no page at this address"
          action={<LinkButton to="/">Go to the overview</LinkButton>}
        >
          Check the link that brought you here.
        </Empty>
      </Page>
    </Route>
  </Switch>
);
