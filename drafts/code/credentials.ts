// The credentials that coord keeps from a drafting agent: whole files by their names, and private
// keys in any file.

const ENV_FILE = /(^|\/)(\.env(rc|s)?([._~ -][^/]*)?|[^/]+\.env)(\/|$)/i;
const OTHER_ENV_FILE =
  /(^|\/)\.(flaskenv|dev\.vars(\.\w+)?)$|(^|[/.])env\.(local|dev(elopment)?|staging|prod(uction)?)$/i;
const LOGIN_FILE =
  /(^|\/)([._](netrc|npmrc|pypirc|pgpass|htpasswd|dockercfg|s3cfg|boto|authinfo|my\.cnf|git-credentials|vault-token)|\.docker\/config\.json|\.kube\/config|gh\/hosts\.yml)$/i;
// Such as .aws/credentials and secrets.prod.yaml, but not secrets.ts, which is code.
const SECRETS_FILE =
  /(^|[/._-])(secret|credential)s?(\.[\w-]+)*\.(ya?ml|json|toml|ini|properties|tfvars)$|(^|\/)\.?(secrets|credentials)$|\.tfstate(\.backup)?$/i;
const EXAMPLE = /(^|[/._-])(example|sample|template|dist)s?(\.(?!com$|org$|net$)\w+)?$/i;
const KEY_FILE = /(^|\/)id_(rsa|dsa|ecdsa|ed25519)(_sk)?$|\.(key|p12|pfx|ppk|jks|keystore|der)$/i;

/** Whether a file's name says that its purpose is to hold credentials. */
export function isSecretName(path: string): boolean {
  const isSuspect = [ENV_FILE, OTHER_ENV_FILE, LOGIN_FILE, SECRETS_FILE].some((name) =>
    name.test(path)
  );
  return KEY_FILE.test(path) || (isSuspect && !EXAMPLE.test(path));
}

/** The replacement for a secret. It has the same number of lines, so that citations stay right. */
export function masked(secret: string): string {
  return secret.replace(/[^\r\n]+/g, "[masked]");
}

// A PEM heading and what follows it: up to the closing line, or if that is missing, for as long as
// the lines hold base64.
const PEM_BLOCK =
  /(-----BEGIN [A-Z\d ]*PRIVATE KEY[A-Z ]*-----)((?:(?!-----BEGIN )[^]){0,16384}?(?=-----END )|.{0,4096}(?:\s*\n.{0,40}(?:[A-Za-z\d+/]{12}|: .*,).{0,100})*)/g;
// These patterns require key data, since code that only parses keys has the heading too. The second
// covers any other quoting, by the first bytes of the DER and OpenSSH formats.
const PEM_CONTENTS = [
  /^(?:[\s"'`+,#*>]|\/\/ |\\+[nr]|(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]*[\n\\]n?){0,200}(?:[A-Za-z\d+/]\s*){40}/,
  /^[^]{0,200}(?:\b|\\n)(?:M[A-I]|b3Bl)[A-Za-z\d+/]{58}/,
];
const OTHER_KEYS = [
  /AGE-SECRET-KEY-1[A-Z\d]{50,}/g,
  // PuTTY's format.
  /Private-Lines: \d+(?:\s+[A-Za-z\d+/=]+$)+/gm,
  // The usual PEM headings in base64, as Kubernetes keeps a key.
  /LS0tLS1CRUdJTiB(?:SU0EgUFJJ|FQyBQUklW|QUklWQVRF|PUEVOU1NI)[A-Za-z\d+/=]*(?:\s+[A-Za-z\d+/=]+$)*/gm,
];

export function maskPrivateKeys(text: string): string {
  const withoutPem = text.replace(
    PEM_BLOCK,
    (block, heading, contents) =>
      PEM_CONTENTS.some((key) => key.test(contents)) ? heading + masked(contents) : block,
  );
  return OTHER_KEYS.reduce((rest, key) => rest.replace(key, masked), withoutPem);
}
