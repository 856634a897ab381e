// A job's files. Pictures are shown by <img>, in which an SVG runs no script, and all else as text.
import { useEffect, useState } from "preact/hooks";

import { fileUrl, getStart } from "../api";
import { Dialog } from "../controls/dialogs";
import { sentence } from "../controls/layout";
import type { JobFile, JobKind } from "../types";
import { sizeText } from "../values";

export const isImage = (path: string) => /\.(png|jpe?g|gif|bmp|svg|webp)$/i.test(path);

const MAX_FIGURES = 12;

function Text({ address, bytes }: { address: string; bytes: number }) {
  const [state, setState] = useState<{ text?: string; isCut?: boolean; error?: string }>({});
  useEffect(
    () => void getStart(address, bytes).then(setState, (error: Error) => setState({ error: error.message })),
    [],
  );
  if (state.error) return <p class="muted">{sentence(state.error)}</p>;
  if (state.text?.includes("\0")) return <p class="muted">This file is not text.</p>;
  if (state.text === "") return <p class="muted">This file is empty.</p>;
  return (
    <>
      <pre class="output" tabIndex={0} aria-busy={state.text === undefined}>
        {state.text}
      </pre>
      {state.isCut && <small>Only the first {sizeText(bytes)} are shown.</small>}
    </>
  );
}

function Picture({ address, path }: { address: string; path: string }) {
  const [isBroken, setBroken] = useState(false);
  return isBroken ? (
    <p class="muted">This picture is missing or unreadable.</p>
  ) : (
    <img class="picture" src={address} alt={path} loading="lazy" onError={() => setBroken(true)} />
  );
}

export function Preview({ address, path, bytes }: { address: string; path: string; bytes: number }) {
  return isImage(path) ? (
    <Picture key={address} address={address} path={path} />
  ) : (
    <Text key={address} address={address} bytes={bytes} />
  );
}

interface Props {
  kind: JobKind;
  id: string;
  files: JobFile[];
  onOpen: (path: string) => void;
}

const baseName = (path: string) => path.slice(path.lastIndexOf("/") + 1);
const folderOf = (path: string) => path.slice(0, Math.max(path.lastIndexOf("/"), 0));

export function FileDialog({
  kind,
  id,
  path,
  onClose,
}: Pick<Props, "kind" | "id"> & { path: string; onClose: () => void }) {
  const address = fileUrl(kind, id, path);
  return (
    <Dialog title={path} onClose={onClose}>
      <div class="file-view">
        <Preview address={address} path={path} bytes={200_000} />
      </div>
      <div class="row form-end">
        <button class="primary" onClick={onClose}>
          Close
        </button>
        <a class="button" href={`${address}?download=true`} download={baseName(path)}>
          Download
        </a>
        <a class="button" href={address} target="_blank" rel="noopener noreferrer">
          Open in a tab
        </a>
      </div>
    </Dialog>
  );
}

export const figuresIn = (files: JobFile[]) => files.filter(({ path, directory }) => !directory && isImage(path));

export function Figures({ kind, id, files, onOpen }: Props) {
  const figures = figuresIn(files);
  return (
    <div class="gallery">
      {figures.slice(0, MAX_FIGURES).map(({ path, size }) => (
        <figure key={`${path} ${size}`}>
          <button class="plain" aria-label={`Enlarge ${path}`} onClick={() => onOpen(path)}>
            <Picture address={fileUrl(kind, id, path)} path={path} />
          </button>
          <figcaption title={path}>{baseName(path)}</figcaption>
        </figure>
      ))}
      {figures.length > MAX_FIGURES && (
        <p class="muted">The other {figures.length - MAX_FIGURES} are among the files.</p>
      )}
    </div>
  );
}

export function FileTree({ files, onOpen }: Pick<Props, "files" | "onOpen">) {
  const within = new Map<string, JobFile[]>();
  for (const file of files) within.set(folderOf(file.path), [...(within.get(folderOf(file.path)) ?? []), file]);
  const list = (folder: string) => (
    <ul class="file-tree">
      {within.get(folder)?.map(({ path, size, directory }) => (
        <li key={path}>
          {directory ? (
            <details>
              <summary>{baseName(path)}/</summary>
              {list(path)}
            </details>
          ) : (
            <>
              <button class="plain link" onClick={() => onOpen(path)}>
                {baseName(path)}
              </button>
              <span class="muted">{sizeText(size)}</span>
            </>
          )}
        </li>
      ))}
    </ul>
  );
  return list("");
}
