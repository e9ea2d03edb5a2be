import { type ComponentChildren, createContext, type VNode } from "preact"
import { useContext } from "preact/hooks"
import { api } from "../lib/client.ts"
import { shortProject } from "../lib/format.ts"
import { useQuery } from "../lib/useQuery.ts"
import { Name } from "../text/Name.tsx"

const AllProjects = createContext<ReadonlyArray<string>>([])

export const WithProjects = ({ children }: { readonly children: ComponentChildren }): VNode => (
  <AllProjects.Provider value={useQuery(() => api.memory.projects(), {}).value ?? []}>{children}</AllProjects.Provider>
)

/** As much of a project's name as tells it from every other in the memory. */
export const Project = ({ name }: { readonly name: string }): VNode => (
  <Name>{shortProject(name, useContext(AllProjects))}</Name>
)
