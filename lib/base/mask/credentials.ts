import { isPlaceholder, looksRandom, matchesOf, spansOf, type Span } from "./span";

/** Up to the last @ before the path. A password may hold a slash, but a port is followed by one. */
const USER_IN_URL =
  /:\/\/(?<user>[^\s/:@?#"'<>[\]]{0,256})(?::(?!\d{1,5}[/?#])(?<password>[^\s/"<>]{1,512}|[^\s@"<>]{1,128}))?@(?!sha\d{3}:)/dg;
/** As Go's MySQL driver and curl take a password. */
const OTHER_PASSWORDS =
  /(?<=\w:)[^\s:"']{1,128}(?=@(?:tcp|unix)\()|(?<=\bcurl\b[^\n]{0,300}[ "'](?:-u|--user)(?:[ =]|["'], ?)["']?[^\s:]{1,100}:)[^\s"']+/g;
const MAY_HAVE_OTHER = /@(?:tcp|unix)\(|curl/;
const QUOTE = String.raw`\\?["']`;
/** What parts two words of a command, on its line or in a list. */
const GAP = String.raw`(?: |${QUOTE},\s{0,40}${QUOTE})`;
/** Further words of the same command. */
const REST = String.raw`(?:(?!: )[^\n|;&]|(?<=[\\,])\n){0,200}?`;
/** The commands whose `-p` is a password. MySQL's follows it at once, and its name is also that of images and folders. */
const SHORT_FLAG = new RegExp(
  String.raw`(?:${[
    String.raw`(?<![\w.=-]|(?<!bin)/)(?:mysql|mariadb)(?:-?[a-z]{1,9})?(?=${GAP})${REST}[ "']-p(?!\d+:\d)`,
    String.raw`\bsshpass(?:${GAP}-v)?${GAP}-p${GAP}?`,
    String.raw`\b(?:docker|podman|buildah|skopeo|oras|registry|az|oc)${GAP}login(?=${GAP})${REST}[ "']-p(?:${GAP}|=)?`,
  ].join(
    "|",
  )})(?:(?<quote>["'])(?=[^\s"',\])][^"'\n]{0,128}\k<quote>))?(?<value>(?<=["'])[^"'\\\n-][^"'\\\n]{0,128}|[^\s"'\\-][^\s"'\\]{0,128})`,
  "dg",
);

const IN_QUERY = /(?:[?&;]|\\u0026)(?:sig|[\w-]{0,20}(?:signature|credential)|key|code)=(?<value>[\w%+/=.~-]{16,})/dgi;
const AUTHORIZATION =
  /authorization\\?["']?(?:\]? ?[:=] ?|\]? => |(?<=["']), ?b?(?=["'][\w-]+[ "']))(?:\[\]string\{)?[[\\"' ]{0,4}(?:(?<scheme>bearer|basic|token|negotiate|ntlm|apikey|sharedkey) )?(?<value>[\w+/=.~:-]{4,})/dgi;
const BEARER = /\bbearer(?: |%20)(?<value>[\w+/=.~-]{16,})/dgi;
const COOKIES =
  /\bcookie\\?["']?(?:: ?|(?<=["']), ?b?(?=\\?["']))[[\\"']{0,3}[\w.-]{1,100}=(?<value>[^\n"'\\\]]{8,})/dgi;

const isToken = (value: string) => value.length >= 16 && looksRandom(value);

type Groups = Record<string, string | undefined>;

/** For each match of a pattern, the place of the group that `choose` names. */
function groupsOf(text: string, pattern: RegExp, choose: (groups: Groups) => string | false): Span[] {
  const spans: Span[] = [];
  for (const found of matchesOf(text, pattern)) {
    const name = choose(found.groups!);
    if (name && !isPlaceholder(found.groups![name]!)) spans.push(found.indices!.groups![name]!);
  }
  return spans;
}

/** Secrets that are known by their place in an address, a header or a signed query. */
export function findCredentials(text: string): Span[] {
  return [
    ...groupsOf(text, USER_IN_URL, ({ user, password }) => {
      // Git hosts take a token as the user, with no password or a fixed one.
      if (password && password !== "x-oauth-basic") return "password";
      return isToken(user!) && "user";
    }),
    ...(MAY_HAVE_OTHER.test(text) ? spansOf(text, OTHER_PASSWORDS, (value) => !isPlaceholder(value)) : []),
    ...(text.includes("-p") ? groupsOf(text, SHORT_FLAG, () => "value") : []),
    ...groupsOf(text, IN_QUERY, ({ value }) => looksRandom(value!) && "value"),
    ...groupsOf(text, AUTHORIZATION, ({ scheme, value = "" }) => {
      const isWord = /^[A-Za-z][a-z]{0,14}\.?$/.test(value);
      return (scheme ? !isWord : isToken(value)) && "value";
    }),
    ...groupsOf(text, BEARER, ({ value }) => isToken(value!) && "value"),
    ...groupsOf(text, COOKIES, () => "value"),
  ];
}
