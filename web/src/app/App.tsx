import { Empty, Page } from "./controls/layout";
import { usePlace } from "./router";
import { Shell } from "./Shell";

function Content() {
  const { path } = usePlace();
  return (
    <Page title="No such page">
      <Empty title={`Nothing is at ${path.join("/")}`} />
    </Page>
  );
}

export const App = () => (
  <Shell>
    <Content />
  </Shell>
);
