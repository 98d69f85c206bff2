// What Kubernetes and Compose would start, given what their own tools render.
import { chmodSync, chownSync, mkdirSync } from 'node:fs';
import type { Launch } from './container.ts';
import type { Project } from './project.ts';

let volumes = 0;

function volume(project: Project, uid: number, gid: number, mode: number): string {
  const folder = project.path(`volume-${volumes++}`);
  mkdirSync(folder);
  chownSync(folder, uid, gid);
  chmodSync(folder, mode);
  return folder;
}

/** The mount of a Secret's or a ConfigMap's files. */
export function filesAt(project: Project, target: string, files: Record<string, string>) {
  const folder = `files-${volumes++}`;
  for (const [name, text] of Object.entries(files)) project.write({ [`${folder}/${name}`]: text });
  return { source: project.path(folder), target, readOnly: true };
}

export const tmpfsAt = (project: Project, target: string) => ({
  source: volume(project, 0, 0, 0o1777),
  target,
});

/** A named volume, which takes the owner of the image's folder. */
export const volumeAt = (project: Project, target: string) => ({
  source: volume(project, 1000, 1000, 0o755),
  target,
});

export function launchOfService(project: Project, service): Launch {
  return {
    entrypoint: service.entrypoint ?? undefined,
    args: service.command ?? [],
    env: service.environment,
    mounts: [
      ...(service.tmpfs ?? []).map((target) => tmpfsAt(project, target)),
      ...(service.volumes ?? []).map(({ target }) => volumeAt(project, target)),
    ],
  };
}

/** `secrets` are the user's own. Those among the chart's objects are added. */
export function launchOfPod(project: Project, objects, secrets: Record<string, Record<string, string>>) {
  const all = Object.values(objects);
  const { containers, volumes, securityContext } = all.find(({ kind }) => kind === 'Deployment').spec.template
    .spec;
  const [container] = containers;
  const secretValue = (name: string, key: string) =>
    secrets[name]?.[key] ?? atob(objects[`Secret/${name}`].data[key]);

  function mount({ name, mountPath }) {
    const { secret } = volumes.find((each) => each.name === name);
    // Root owns a pod's volume, and the pod writes to it through its group.
    if (!secret) return { source: volume(project, 0, securityContext.fsGroup, 0o2770), target: mountPath };
    const { secretName, items = Object.keys(secrets[secretName]).map((key) => ({ key, path: key })) } =
      secret;
    const files = items.map(({ key, path }) => [path, secretValue(secretName, key)]);
    return filesAt(project, mountPath, Object.fromEntries(files));
  }

  const variables = container.env.map(({ name, value, valueFrom }) => [
    name,
    value ?? secretValue(valueFrom.secretKeyRef.name, valueFrom.secretKeyRef.key),
  ]);
  return {
    entrypoint: container.command,
    args: container.args ?? [],
    env: Object.fromEntries(variables),
    user: `${securityContext.runAsUser}:${securityContext.runAsGroup}`,
    mounts: container.volumeMounts.map(mount),
    /** The URLs of the startup, liveness and readiness probes, for a pod at this address. */
    probesAt: (address: string) =>
      [container.startupProbe, container.livenessProbe, container.readinessProbe].map(({ httpGet }) => {
        const { containerPort } = container.ports.find(({ name }) => name === httpGet.port);
        return `${httpGet.scheme ?? 'HTTP'}://${address}:${containerPort}${httpGet.path}`;
      }),
  };
}
