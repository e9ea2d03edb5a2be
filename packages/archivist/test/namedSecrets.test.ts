import { createHash } from "node:crypto"
import { describe, expect, it } from "@effect/vitest"
import { redactSecrets } from "forkleaf/archivist"

const redact = (content) => redactSecrets([{ role: "user", content }]).turns[0].content
const lines = (text) => text.trim().split(/\n\s*/)

// Values are made here and put in at `§`, so that no file holds anything that a scanner would take for a secret.
const digest = (seed, encoding) => createHash("sha512").update(`${seed}`).digest(encoding)
const alnum = (length, seed = 0) => digest(seed, "base64").replace(/\W/g, "").slice(0, length)
const hex = (length) => digest(0, "hex").slice(0, length)

const generated = [alnum(32), alnum(20, 1), hex(32), hex(64), `${alnum(18, 2)}+/${alnum(22, 3)}==`]
const chosen = ["heron42", "Heron42Lake9x", "l@ke-Her0n!", `${alnum(8)}#${alnum(8, 1)}!$%`, ...generated]
const anything = ["heron", "h3!", "480213", "Kürbis", "$eaHer0n", ...chosen]

/** The places, with `⏎` for a line end, at which one of the values is not replaced exactly. */
const misses = (places, values, marker = "[REDACTED token]") =>
  lines(places)
    .flatMap((place) => ["\n", "\r\n"].map((lineEnd) => place.replaceAll("⏎", lineEnd)))
    .flatMap((place) => values.map((value) => [redact(place.split("§").join(value)), place.split("§").join(marker)]))
    .filter(([got, expected]) => got !== expected)
    .map(([got]) => got)

describe("a secret is known by what stands before it", () => {
  it("whatever it looks like, where it is given to a password's name", () => {
    const places = String.raw`
      DB_PASSWORD=§⏎PORT=8080
      export SMTP_PASS="§" # mail
      docker run -e MYSQL_ROOT_PASSWORD=§ -e A=b mysql
      docker run -e "POSTGRES_PASSWORD=§" postgres
      PGPASSWORD=§ psql
      SSHPASS='§'
      MYSQL_PWD=§
      JWT_SECRET=§
      API_KEY_PROD=§
      SECRET_KEY_BASE=§
      $env:ADMIN_PASSWORD = "§"
      {"user":"tess","password":"§","port":1}
      {\"clientSecret\": \"§\"}
      {\\\"api_key\\\":\\\"§\\\"}
      "A=b\nDB_PASS=§\nC=d"
      db:⏎  password: §⏎  port: 1
      auth: { user: 'tess', pass: '§' }
      - name: DB_PASSWORD⏎  value: "§"
      [db]⏎password = §⏎
      spring.datasource.password=§
      <password>§</password>
      <wsse:Password Type="text"><![CDATA[§]]></wsse:Password>
      {"name":"DB_PASSWORD","value":"§"}
      #define WIFI_PASSWORD "§"
      helm install --set auth.rootPassword=§,replicas=2
      <add key="ApiKey" value="§" />
      const dbPassword: string = "§";
      static API_KEY: &str = "§";
      password := "§"
      var password string = "§"
      'password' => '§',
      os.environ['MISTRAL_API_KEY'] = '§'
      connect(user="tess", passwd=b"§")
      host=db password=§ dbname=shop
      Server=db;User Id=sa;Password=§;Encrypt=true
      DRIVER={x};UID=sa;PWD=§;DATABASE=shop
      https://example.test/login?user=tess&password=§&next=home
      login --password § --verbose
      login --api-key=§ now
      java -Djavax.net.ssl.keyStorePassword=§ -jar a.jar
      CREATE ROLE tess WITH PASSWORD '§';
      **Password:** §
      **API key**: §
      Password: “§”`
    expect(misses(`${places}\nPassword: \`§\``, anything)).toEqual([])
  })

  it("if it is no plain word, where it may be a variable or a part of a sentence", () => {
    const places = String.raw`
      my password is § and it fails
      The API key is §.
      API key for staging: §
      (password: §, user: tess)
      machine example.test login tess password §
      requirepass §
      aws configure set aws_secret_access_key §
      ENV API_KEY §
      | password | § |
      user.setPassword("§");
      define('DB_PASSWORD', '§');
      process.env.JWT_SECRET || "§"
      if (password === "§") {
      token: §
      STRIPE_KEY=§
      //registry.example.test/:_authToken=§
      shipit --token § staging
      curl -H "X-Api-Key: §" example.test
      curl -H 'Authorization: Bearer §' example.test
      {'Authorization': 'Basic §'}
      Authorization: Token §
      Authorization: §
      Proxy-Authorization: Negotiate §
      "Authorization": "SSWS §",
      headers.set("Authorization", "Bearer §")
      Cookie: theme=dark; sessionid=§; lang=en
      Set-Cookie: sid=§; Path=/; Max-Age=3600; HttpOnly
      curl -b 'session=§' example.test
      API key:⏎⏎§⏎`
    expect(misses(`${places}\nDB: \${DB_PASSWORD:-§}`, chosen)).toEqual([])
  })

  it("if it looks generated, after any other key", () => {
    const places = String.raw`
      mistralKey = "§"
      key: §
      https://example.test/map?key=§&zoom=3
      use this token § for now
      TOKEN_FOR_CI=§
      GH_PAT=§
      get(url, auth=("tess", "§"))
      Cookie: §
      "auth": "§"
      AccountName=shop;AccountKey=§;EndpointSuffix=example.test
      Cookie: a=§; b=§
      Authorization: Digest username="tess", response="§"
      鍵は token=§です`
    expect(misses(places, generated)).toEqual([])
  })

  it("with spaces and no quotes, if it fills the line of a setting and is more than plain words", () => {
    const places = "db:⏎  password: §⏎  port: 5432 \n REDIS_PASSWORD = § \n jwt_secret: §".replaceAll(" \n", "\n")
    expect(misses(places, ["h@ron l4ke", "Blue Heron42 flies"])).toEqual([])
    const remarks = ["password: base64 encoded", "jwt_secret: signs the sessions", "password: at least 8 characters"]
    expect(remarks.map(redact)).toEqual(remarks)
  })

  it("up to the quote of its header, or the next field", () => {
    const places = String.raw`
      headers = {"Authorization": "Bearer §"}
      helm install shop --set db.rootPassword=§,db.user=tess`
    expect(misses(places, ["heron", ...chosen])).toEqual([])
  })

  it("after a command's option", () => {
    const places = String.raw`
      curl -u tess:§ https://example.test
      curl -sSu 'tess:§' https://example.test
      curl https://example.test \⏎  --user=tess@example.test:§
      mysql -u root -p§ shop
      mysqldump -uroot -p'§' shop
      sshpass -p § ssh box
      docker login -u tess -p § example.test
      redis-cli -h cache -a § ping
      CREATE USER tess IDENTIFIED BY '§';`
    expect(misses(places, anything, "[REDACTED password]")).toEqual([])
    expect(misses("curl -u §: https://example.test", [alnum(32)], "[REDACTED password]")).toEqual([])
  })

  it("up to its closing quote, however long it is", () => {
    const values = ["grey heron, still lake", String.raw`a\"b'c;d=e`, alnum(80).repeat(50)]
    expect(misses(`passphrase = "§" # mine\n{"password": "§", "a": "b"}`, values)).toEqual([])
  })

  it("also if it is a passphrase without quotes, or the user's name in a URL", () => {
    expect(misses("passphrase: §⏎port: 1", ["grey heron still lake"])).toEqual([])
    expect(misses("git clone https://§@example.test/shop\nCOSMOS_PRIMARY_KEY=§", [alnum(40)])).toEqual([])
  })

  it("also if it is a UUID", () => {
    const uuid = [8, 4, 4, 4, 12].map(hex).join("-")
    expect(misses("HEROKU_API_KEY=§\nPOSTMARK_KEY=§\nAuthorization: Bearer §\n--token §", [uuid])).toEqual([])
  })
})

describe("what is no secret stays", () => {
  const changed = (texts) => texts.map(redact).filter((text) => text.includes("[REDACTED"))

  it("references and placeholders", () => {
    const values = lines(`
      $DB_PASS
      $password
      \${DB_PASS}
      \${{ secrets.E2E_S3_K8S_TOKEN }}
      $(cat pass.txt)
      {{ vault_password }}
      %DB_PASS%
      {password}
      <your password>
      [password]
      secrets.E2E_S3_K8S_DEPLOY_TOKEN
      process.env.S3_K8S_OAUTH2_SECRET
      args.password
      DB_PASSWORD
      YOUR_API_KEY
      your-token-here
      changeme
      xxxxxxxx
      ********
      sk-...
      null
      false
      /run/secrets/db_password
      ~/.ssh/id_ed25519
      op://shop/db/password
      $2b$10$${alnum(53)}`)
    const places = [
      "DB_PASSWORD=§",
      "api_key: §",
      'token = "§"',
      "--token §",
      "curl -u me:§ x",
      "Authorization: Bearer §",
    ]
    const texts = places.flatMap((place) => values.map((value) => place.split("§").join(value)))
    expect(changed(texts)).toEqual([])
  })

  it("code", () => {
    const code = String.raw`
      <li key={item.id}> key: item.id
      id = Column(Integer, primary_key=True)
      max_token = 4096
      MAX_TOKEN=4096
      API_KEY=os.getenv('KEY')
      password: string;
      password: Optional[str] = None
      secret: Uint8Array
      password: SecretStr
      def login(user, password=None, token=""):
      connect(password=pw1, user=name)
      self.password = password
      password = form.password1.data
      const token = await fetchOAuth2Token(s3Client)
      key = base64.b64decode(k8sSecret2)
      key: Ed25519PrivateKey
      password = input("Password: ")
      url = "token=" + token + "&a=b"
      type = hidden ? "password" : "plain-text"
      const STORAGE_KEY = "user-prefs-v2"
      eos_token = "</s>"
      token: "identifier"
      fields = ["password", "email"]
      "password": "Password must have 8 characters"
      id-token: write
      password = form_data
      <input type="password" id="password1">
      forgotPassword: "Forgot it?"
      cat /etc/passwd backup2
      secretName: tls-cert-2024
      fetch(url, { credentials: "same-origin" })
      if (token == "while") return
      ssh -p 2222 box && mkdir -p build/x86
      mysql -u root -p shop
      docker run -u 1000:1000 --name mongo -p 27017:27017 mongo
      docker run --user www-data:staff nginx
      docker login --password-stdin example.test
      date -u +%H:%M
      http://localhost:$PORT/users/me@example.com
      Set-Cookie: theme=dark; Path=/; Expires=Wed, 21 Oct 2026 07:28:00 GMT`
    expect(changed(lines(code))).toEqual([])
  })

  it("hashes, ids and other names", () => {
    const names = ["monkey", "bypass", "cache_key", "PUBLIC_KEY", "KEY_ID", "password_hash", "nextPageToken", "key"]
    expect(changed(names.map((name) => `${name}=${hex(40)}`))).toEqual([])
  })

  it("prose", () => {
    const prose = `
      The key is patience, and the secret: practice
      All tests pass: \`npm run test:e2e\`
      --- PASS: TestSha256Sum2 (0.01s)
      # pass 120
      The password is base64-encoded, and the token is 256-bit.
      Pass the --token flag to log in, or use --password instead.
      Authorization: required for all routes
      Send it as a Bearer token in the Authorization header.
      API key: missing
      mysql is slow, so try find . -print
      Key: takeaways from Q3`
    expect(changed(lines(prose))).toEqual([])
  })
})

describe("in other languages", () => {
  it("a password is known by its name", () => {
    const places = String.raw`
      зайди на сервер, пароль § порт 22
      пароль от сервера db1: §⏎логин root
      мой пароль — §
      с паролем "§" заходи
      密码是§，请登录
      数据库密码：§
      パスワードは§です
      비밀번호는 § 입니다
      Das Passwort lautet §
      la password è §
      le mot de passe est : §
      a senha do banco é §
      DB_SENHA=§`
    expect(misses(places, chosen)).toEqual([])
    expect(misses("Пароль: §⏎логин root\n密码：§", ["heron", "480213"])).toEqual([])
    expect(misses("вот токен § для бота\n密钥：§", generated)).toEqual([])
  })

  it("talk about one stays", () => {
    const texts = lines(`
      Этот пароль лучше сменить
      пароль хешируется через sha256 и bcrypt
      введите пароль для user01
      пароль: $DB_PASSWORD
      включи ${hex(40)}
      密码使用AES256加密
      密码错误返回 401
      密码学 secp256k1 曲线
      senha = request.form["senha"]
      Passwort: erforderlich
      desenha um grafico3d`)
    expect(texts.map(redact)).toEqual(texts)
  })
})
