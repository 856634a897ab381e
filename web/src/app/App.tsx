import { useErrorBoundary } from "preact/hooks";

import { useStore } from "../store";
import { useMay } from "./api";
import { Card, Empty, Notice, Page } from "./controls/layout";
import { status } from "./events";
import { DefinitionPage } from "./forms/DefinitionForm";
import { FORMS, type Kind } from "./forms/definitions";
import { Activities } from "./live/Activities";
import { Activity } from "./live/Activity";
import { Hosts } from "./pages/Hosts";
import { JobPage } from "./pages/JobPage";
import { Jobs } from "./pages/Jobs";
import { SetPage } from "./pages/SetPage";
import { SimulatorPage, SweepPage } from "./pages/SimulatorPage";
import { Simulators } from "./pages/Simulators";
import { Notifications, OwnerLog, Settings } from "./pages/workspace";
import { usePlace } from "./router";
import { Shell } from "./Shell";

function DeadEnd({ title, text }: { title: string; text: string }) {
  return (
    <Page title={title}>
      <Card>
        <Empty title={text} action={<a href="#/">Go to the simulators</a>} />
      </Card>
    </Page>
  );
}

function Content({ path: [section = "simulators", name, rest] }: { path: string[] }) {
  const [mayRun, mayManage] = [useMay("run"), useMay("manage")];
  const [error] = useErrorBoundary() as [Error | undefined, unknown];
  const refused = <DeadEnd title="Not allowed" text="This server was started without the right to do that" />;
  if (error) return <Notice>This page cannot be shown: {error.message}</Notice>;
  if (section === "simulators" && !name) return <Simulators />;
  if (section === "simulators" && rest === "sweep") return mayRun ? <SweepPage name={name} /> : refused;
  if (section === "simulators") return <SimulatorPage name={name} tab={rest} />;
  if (section === "sets" && name) return <SetPage id={name} tab={rest} />;
  if ((section === "runs" || section === "analyses") && name) return <JobPage kind={section} id={name} />;
  if (section === "activities") return name ? <Activity id={name} /> : <Activities />;
  if (section === "jobs") return <Jobs />;
  if (section === "hosts") return <Hosts />;
  if (section === "notifications") return mayRun ? <Notifications /> : refused;
  if (section === "log") return mayManage ? <OwnerLog /> : refused;
  if (section === "settings") return mayManage ? <Settings /> : refused;
  if ((section === "new" || section === "edit") && Object.hasOwn(FORMS, name)) {
    return mayManage ? <DefinitionPage kind={name as Kind} name={rest} /> : refused;
  }
  return <DeadEnd title="No such page" text="Nothing is at this address" />;
}

export function App() {
  const { path } = usePlace();
  const isKnown = useStore(status) !== null;
  // A page's tabs share its state, so that the focus stays on them. Another page starts afresh.
  const page = path.slice(0, path[0] === "edit" ? 3 : 2).join("/");
  return <Shell>{isKnown && <Content key={page} path={path} />}</Shell>;
}
