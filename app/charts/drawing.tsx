import type { ReactNode } from "react";
import { formatTime } from "@/lib/base/format";
import { paint } from "@/lib/render/chart/palette";
import { figuresOf, FONT_SIZE, GUTTER, round, type Figure, type Scene, type Spot } from "@/lib/render/chart/scene";
import { PlainLink } from "../components/link";

/** The server cannot know the reader's width, so it draws all three, and charts.css shows one. */
export const SIZES = [
  { name: "narrow", width: 300 },
  { name: "medium", width: 580 },
  { name: "wide", width: 1080 },
];

export const percentAcross = (x: number, { width }: Scene): string => `${Number(((100 * x) / width).toFixed(2))}%`;

export const draw = (figures: Figure[]) =>
  figures.map(({ tag: Tag, attributes }, index) => <Tag key={index} {...attributes} />);

export const areaOf = ({ x, y, size: [width, height] }: Spot): string =>
  `M${round(x - width / 2)} ${round(y - height / 2)}h${round(width)}v${height}h${-round(width)}z`;

/** A scene at any width, with no script: its figures stretch, and its labels move with them but keep their shape. */
function Drawing({ scene }: { scene: Scene }) {
  const { width, height, figures, labels, spots } = scene;
  return (
    <svg width="100%" height={height} fontSize={FONT_SIZE} aria-hidden>
      <svg viewBox={`0 0 ${width} ${height}`} preserveAspectRatio="none">
        {draw(figures)}
        <g className="first-paint">
          {draw(figuresOf(spots))}
          {spots.map(
            ({ href, at, words, isCrowded }, index) =>
              href &&
              !isCrowded && (
                <PlainLink key={href} href={href} tabIndex={-1}>
                  <title>{at === undefined ? words : `${words}, ${formatTime(at)}`}</title>
                  <path d={areaOf(spots[index]!)} />
                </PlainLink>
              ),
          )}
        </g>
      </svg>
      {labels.map(({ text, x, y, dx, anchor, colour = "fg-muted", isBold }, index) => (
        <text
          key={index}
          x={percentAcross(x, scene)}
          y={round(y)}
          dx={dx}
          textAnchor={anchor}
          fill={paint(colour)}
          fontWeight={isBold ? 600 : undefined}
        >
          {text}
        </text>
      ))}
    </svg>
  );
}

interface Props {
  label: string;
  sizes: { name: string; scene: Scene }[];
  overlay?(scene: Scene): ReactNode;
  /** The key. */
  children: ReactNode;
}

export const ChartFrame = ({ label, sizes, overlay, children }: Props) => (
  <figure aria-label={label} style={{ paddingLeft: GUTTER }}>
    <div className={overlay ? "chart explorable" : "chart"}>
      {sizes.map(({ name, scene }) => (
        <div key={name} className="drawing" data-size={name}>
          <Drawing scene={scene} />
          {overlay?.(scene)}
        </div>
      ))}
    </div>
    <figcaption className="chart-key">{children}</figcaption>
  </figure>
);
