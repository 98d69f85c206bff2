import { type Address, type Route, route } from '../route.ts';
import { named, type Repository } from '../saved/repository.ts';
import { refuseIfUsed } from '../saved/usage.ts';
import type { Services } from '../services.ts';

export const deletion = <On extends Address, Detail extends object>(
  where: Pick<Route<On>, 'name' | 'on' | 'role'>,
  repositoryIn: (services: Services) => Repository<Detail>,
) =>
  route({
    ...where,
    summary: 'Delete it, unless it is in use',
    answer: named,
    async handle({ id }, services) {
      const item = await repositoryIn(services).get(id);
      await refuseIfUsed(item, services);
      await repositoryIn(services).remove(item);
      return item;
    },
  });
