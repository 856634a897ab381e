// Which images the runs and the analyses of a simulator leave.
import { useEffect, useState } from "preact/hooks";

import { apiPath, get } from "../api";
import type { Job, JobFile, List } from "../types";

export interface FigureFile {
  /** Absent for the runs' own. */
  analyzer?: string;
  file: string;
}

const IMAGE = /\.(png|jpe?g|gif|bmp|svg|webp)$/i;
/** A run's folder holds its analyses, each under its id, and an analysis has a copy of its input. */
const FOREIGN = /^([0-9a-f]{24}|_input)\//;
const MOST_FILES = 200;

export const jobsOf = (analyzer?: string) => (analyzer ? "analyses" : "runs");

/** Those of the first and the last job that finished. */
async function imagesOf(simulator: string, analyzer?: string): Promise<FigureFile[]> {
  const lists = await Promise.all(
    ["finished_at", "-finished_at"].map(async (sort) => {
      const request = { simulator, analyzer, sort, status: "finished", limit: 1 };
      const [job] = (await get<List<Job>>(apiPath(jobsOf(analyzer)), request)).items as (Job | undefined)[];
      return job ? (await get<List<JobFile>>(apiPath(jobsOf(analyzer), job.id, "files"))).items : [];
    }),
  );
  const files = new Set(
    lists.flat().flatMap(({ path, directory }) => (!directory && IMAGE.test(path) && !FOREIGN.test(path) ? path : [])),
  );
  return [...files].slice(0, MOST_FILES).map((file) => ({ analyzer, file }));
}

/** Undefined until it is known, and while it is not wanted. */
export function useFigureFiles(simulator: string, analyzers: readonly string[], isWanted: boolean) {
  const [files, setFiles] = useState<FigureFile[]>();
  useEffect(() => {
    let isCurrent = isWanted;
    if (isWanted) {
      const sources = [undefined, ...analyzers].map((analyzer) => imagesOf(simulator, analyzer).catch(() => []));
      void Promise.all(sources).then((found) => isCurrent && setFiles(found.flat()));
    }
    return () => void (isCurrent = false);
  }, [simulator, JSON.stringify(analyzers), isWanted]);
  return files;
}
