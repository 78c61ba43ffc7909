import { Problem } from "@/lib/base/problem";
import { parseTime } from "@/lib/base/time";
import type { Bytes } from "@/ingest/parse/bytes";
import { readXml } from "@/ingest/parse/xml";
import type { BucketObject } from "../../bucket";
import { askForEnd, readChecked, readCheckedEnd } from "./checked-download";
import { BadAnswer, type Answer, type HttpError, type HttpOptions } from "../../remote/http";
import { readPage, RemoteBucket, type Action, type ListQuery, type Page } from "./remote-bucket";

export const s3Region = (): string => process.env.AWS_REGION || process.env.AWS_DEFAULT_REGION || "us-east-1";

/** Other servers, and AWS for a name with dots, which its certificate does not cover, take the bucket in the path. */
export function s3BucketUrl(name: string): string {
  const endpoint = process.env.AWS_ENDPOINT_URL_S3 || process.env.AWS_ENDPOINT_URL;
  const aws = `s3.${s3Region()}.amazonaws.com`;
  if (!endpoint) return name.includes(".") ? `https://${aws}/${name}` : `https://${name}.${aws}`;
  if (!/^https?:$/.test(URL.parse(endpoint)?.protocol ?? ""))
    throw new Problem("bad-config", "AWS_ENDPOINT_URL is not an address. Write it as https://minio.example.com:9000.");
  return `${endpoint.replace(/\/+$/, "")}/${name}`;
}

/** As S3's signatures need it: a space is never `+`. */
const encode = (text: string) =>
  encodeURIComponent(text).replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
const unquoted = (etag = "") => etag.replace(/^W\/|"/g, "");

/** A bucket read through S3's REST API, on AWS or on any server that speaks it. */
export class S3Bucket extends RemoteBucket {
  readonly storage = "s3";

  constructor(name: string, options: HttpOptions = {}) {
    super(`s3://${name}`, name, s3BucketUrl(name), options);
  }

  protected fetchPage({ prefix, delimiter, startOffset }: ListQuery, token?: string): Promise<Page> {
    const query = Object.entries({ prefix, delimiter, "start-after": startOffset, "continuation-token": token })
      .flatMap(([key, value]) => (value ? `&${key}=${encode(value)}` : []))
      .join("");
    return this.get(`${this.endpoint}/?list-type=2${query}`, {}, (answer) => readPage(answer, parsePage));
  }

  /** An ETag is not always an MD5, so it is compared with the listing's and not with the bytes. */
  private getObject<T>(object: BucketObject, headers: Record<string, string>, read: (answer: Answer) => Promise<T>) {
    const url = `${this.endpoint}/${object.name.split("/").map(encode).join("/")}`;
    return this.get(url, headers, async (answer) => {
      if (object.version && unquoted(answer.header("etag")) !== object.version)
        throw new BadAnswer("sent something other than the version that it lists");
      return read(answer);
    });
  }

  protected download<T>(object: BucketObject, consume: (bytes: Bytes) => Promise<T>): Promise<T> {
    return this.getObject(object, {}, ({ body }) => readChecked(object, body, consume));
  }

  protected downloadEnd(object: BucketObject, length: number): Promise<Uint8Array | null> {
    return this.getObject(object, askForEnd(object, length), (answer) => readCheckedEnd(object, length, answer));
  }

  protected refusal({ status, header, body }: HttpError, action: Action): string | undefined {
    const code = /<Code>(\w{1,60})<\/Code>/.exec(body)?.[1];
    const said = `HTTP ${status}${code ? `, ${code}` : ""}`;
    const region = header("x-amz-bucket-region") ?? /<Region>([\w-]{1,40})<\/Region>/.exec(body)?.[1];
    if ((status === 301 || status === 400) && region && region !== s3Region())
      return `${this.url} is in the region ${region} (${said}). Set AWS_REGION to that.`;
    if (code === "NoSuchBucket")
      return `There is no such bucket as ${this.url} at ${new URL(this.endpoint).host} (${said}). Check its name, and set AWS_ENDPOINT_URL if it is on another server.`;
    if (status !== 401 && status !== 403 && code !== "ExpiredToken") return undefined;
    const advice = !this.options.authorize
      ? 'If it is private, set "private: true" on its source, or pass --private, to use your AWS credentials.'
      : code === "AccessDenied"
        ? `Give your AWS credentials the ${action === "list" ? "s3:ListBucket" : "s3:GetObject"} permission on it.`
        : "Check your AWS credentials, and this machine's clock.";
    return `Access to ${this.url} was denied (${said}). ${advice}`;
  }
}

async function parsePage(xml: AsyncIterable<string>): Promise<Page> {
  const page: Page = { objects: [], folders: [] };
  const fields = new Map<string, string>();
  let [depth, text] = [0, ""];
  await readXml(xml, {
    open(name) {
      if (depth++ === 0 && name !== "ListBucketResult") throw new Error("It is not a listing.");
      text = "";
      return true;
    },
    text: (piece) => void (text += piece),
    close(name) {
      fields.set(name, text);
      if (name === "CommonPrefixes") page.folders.push(fields.get("Prefix") ?? "");
      if (name === "Contents") {
        page.objects.push({
          name: fields.get("Key") ?? "",
          size: Number(fields.get("Size")),
          version: unquoted(fields.get("ETag")),
          updatedAt: parseTime(fields.get("LastModified") ?? ""),
        });
      }
      return false;
    },
  });
  if (fields.get("IsTruncated") !== "true") return page;
  const token = fields.get("NextContinuationToken");
  if (!token) throw new BadAnswer("cut a listing short, and gave no token to go on with");
  return { ...page, token };
}
