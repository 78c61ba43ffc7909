import type { ReactNode } from "react";
import { formatTime } from "@/lib/base/format";
import { paint } from "@/lib/render/chart/palette";
import { FONT_SIZE, GUTTER, round, type Scene } from "@/lib/render/chart/scene";
import { PlainLink } from "../components/link";

/** The server cannot know the reader's width, so it draws all three, and charts.css shows one from its `least` on. */
export const SIZES = [
  { name: "narrow", least: 0, width: 300 },
  { name: "medium", least: 480, width: 580 },
  { name: "wide", least: 900, width: 1080 },
];

export const percentAcross = (x: number, { width }: Scene): string => `${Number(((100 * x) / width).toFixed(2))}%`;

/** A scene at any width, with no script: its figures stretch, and its labels move with them but keep their shape. */
function Drawing({ scene, size }: { scene: Scene; size: string }) {
  const { width, height, figures, labels, spots } = scene;
  return (
    <svg className="drawing" data-size={size} width="100%" height={height} fontSize={FONT_SIZE} aria-hidden>
      <svg viewBox={`0 0 ${width} ${height}`} preserveAspectRatio="none">
        {figures.map(({ tag: Tag, attributes }, index) => (
          <Tag key={index} {...attributes} />
        ))}
        {spots.map(
          ({ x, y, at, words, href, size }) =>
            size &&
            href && (
              <PlainLink key={href} href={href} tabIndex={-1}>
                <title>{at === undefined ? words : `${words}, ${formatTime(at)}`}</title>
                <path d={`M${round(x - size[0] / 2)} ${y - size[1] / 2}h${size[0]}v${size[1]}h${-size[0]}z`} />
              </PlainLink>
            ),
        )}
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
  overlay?: ReactNode;
  /** The key. */
  children: ReactNode;
}

export const ChartFrame = ({ label, sizes, overlay, children }: Props) => (
  <figure aria-label={label} style={{ paddingLeft: GUTTER }}>
    <div className={overlay ? "chart explorable" : "chart"}>
      {sizes.map(({ name, scene }) => (
        <Drawing key={name} size={name} scene={scene} />
      ))}
      {overlay}
    </div>
    <figcaption className="chart-key">{children}</figcaption>
  </figure>
);
