import {
  Cable,
  CalendarClock,
  Crosshair,
  FileCode2,
  FileSpreadsheet,
  GitFork,
  LayoutDashboard,
  LogOut,
  Package,
  Plus,
  Radar,
  Settings,
} from 'lucide-react';
import { type ReactNode, Suspense, useContext, useEffect, useRef } from 'react';
import { Link, useLocation } from 'wouter';
import { CallerContext, useMay } from '../api/caller.ts';
import { signOut } from '../api/client.ts';
import { Button, LinkButton } from '../ui/button.tsx';
import { Loading } from '../ui/states.tsx';
import { Fallback } from './fallback.tsx';
import { Logo } from './logo.tsx';
import { ThemeButton } from './theme.tsx';

const PLACES = {
  Results: [
    { to: '/', label: 'Overview', icon: LayoutDashboard },
    { to: '/scans', label: 'Scans', icon: Radar },
    { to: '/sweeps', label: 'Sweeps', icon: GitFork },
  ],
  'Set-up': [
    { to: '/targets', label: 'Targets', icon: Crosshair },
    { to: '/adapters', label: 'Adapters', icon: FileCode2 },
    { to: '/channels', label: 'Channels', icon: Cable },
    { to: '/prompt-sets', label: 'Prompt sets', icon: FileSpreadsheet },
    { to: '/packs', label: 'Packs', icon: Package },
    { to: '/schedules', label: 'Schedules', icon: CalendarClock },
    { to: '/settings', label: 'Settings', icon: Settings },
  ],
};

export function Frame({ children }: { children: ReactNode }) {
  const [path] = useLocation();
  const caller = useContext(CallerContext);
  const mayScan = useMay('tester');
  const [main, shown] = [useRef<HTMLElement>(null), useRef(path)];
  // A new page is read from its top, by eye and by keyboard.
  useEffect(() => {
    if (shown.current === path) return;
    shown.current = path;
    scrollTo(0, 0);
    if (!main.current?.contains(document.activeElement)) main.current?.focus({ preventScroll: true });
  }, [path, main, shown]);

  return (
    <div className="frame">
      <a className="skip button" href="#main">
        Skip to the page
      </a>
      <aside className="sidebar" aria-label="Quintain">
        <Link to="/">
          <Logo />
        </Link>
        {mayScan && (
          <LinkButton kind="primary" icon={Plus} to="/scans/new">
            New scan
          </LinkButton>
        )}
        {Object.entries(PLACES).map(([group, places]) => (
          <nav key={group} aria-label={group}>
            <p aria-hidden>{group}</p>
            {places.map(({ to, label, icon: Icon }) => (
              <Link key={to} to={to} aria-current={`/${path.split('/')[1]}` === to ? 'page' : undefined}>
                <Icon aria-hidden /> {label}
              </Link>
            ))}
          </nav>
        ))}
        <div className="account">
          <p>
            <strong>{caller?.name}</strong>
            <span className="hint">Role: {caller?.role}</span>
          </p>
          <ThemeButton />
          <Button kind="quiet" icon={LogOut} aria-label="Sign out" title="Sign out" onClick={signOut} />
        </div>
      </aside>
      <main id="main" ref={main} tabIndex={-1}>
        <Fallback path={path}>
          <Suspense fallback={<Loading />}>{children}</Suspense>
        </Fallback>
      </main>
    </div>
  );
}
